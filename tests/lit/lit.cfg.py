# ruff: noqa: F821 (lit defines `config` and `lit_config`)
import os
import re
import shutil
import subprocess

import lit.formats

build = os.path.abspath(lit_config.params["build"])
llvm = lit_config.params.get("llvm", "/usr/lib/llvm-22")

config.name = "whorl"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".spvasm", ".mlir", ".ll", ".comp", ".cl", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "tests/lit")

path = os.pathsep.join([f"{build}/emulated", f"{build}/bin", f"{llvm}/bin", os.environ["PATH"]])
config.environment["PATH"] = path
config.substitutions.append(("%build", build))
config.substitutions.append(("%root", os.path.dirname(os.path.dirname(config.test_source_root))))

# A test that needs one of these programs says so: "REQUIRES: whorl-llvm, opt".
for program in "whorl-llvm", "opt", "llc", "lli", "clang", "mlir-opt", "mlir-translate", "glslangValidator", "strace":
    if shutil.which(program, path=path):
        config.available_features.add(program)

# Debian 12's glslang has no cooperative matrices of Khronos', and its debug information is not valid.
if "glslangValidator" in config.available_features:
    said = subprocess.run(["glslangValidator", "--version"], env={"PATH": path}, capture_output=True, text=True).stdout
    if int(re.search(r":(\d+)\.\d+\.\d+", said)[1]) >= 16:
        config.available_features.add("glslang-16")

with open(f"{build}/CMakeCache.txt") as cache:
    if "WHORL_SANITIZE:STRING=\n" in cache.read():
        config.available_features.add("plain-build")
