"""The installed package, as tests/install/python.sh runs it."""

import pickle
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
import whorl

SCALE = """#version 450
layout(local_size_x = 4) in;
layout(constant_id = 3) const int BIAS = 0;
layout(binding = 0) readonly buffer In { float values[]; } given;
layout(set = 1, binding = 2) buffer Out { float results[]; };
layout(push_constant) uniform Push { float gain; };
void main() { results[gl_GlobalInvocationID.x] = given.values[gl_GlobalInvocationID.x] * gain + BIAS; }
"""
WAIT = """#version 450
layout(binding = 0) volatile buffer Flags { uint started, go; };
void main() { atomicExchange(started, 1); while (atomicAdd(go, 0) == 0) {} }
"""
FILL = """target triple = "spir64"
define spir_kernel void @fill(ptr addrspace(1) %out, float %value, ptr addrspace(3) %scratch) {
  store float %value, ptr addrspace(3) %scratch
  %back = load float, ptr addrspace(3) %scratch
  store float %back, ptr addrspace(1) %out
  ret void
}
"""
UNIT = """OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
OpDecorate %f LinkageAttributes "f" {}
%void = OpTypeVoid %action = OpTypeFunction %void
%f = OpFunction %void None %action {} OpFunctionEnd
"""
IMPORTER, EXPORTER = UNIT.format("Import", ""), UNIT.format("Export", "%1 = OpLabel OpReturn")


@pytest.fixture
def glsl(tmp_path):
    def compiled(text, stage="comp"):
        source, binary = tmp_path / f"shader.{stage}", tmp_path / f"{stage}.spv"
        source.write_text(text)
        subprocess.run(["glslangValidator", "-V", "-g", "--quiet", source, "-o", binary], check=True)
        return binary

    return compiled


def test_the_package_is_typed():
    assert Path(whorl.__file__).with_name("py.typed").exists()


@pytest.mark.parametrize("form", ["spv", "spvasm", "mlir", "ll", "bc"])
def test_each_form_runs_the_same(glsl, form):
    converted = whorl.convert(glsl(SCALE), form)
    assert isinstance(converted, bytes if form in ("spv", "bc") else str)
    results = np.zeros(8, np.float32)
    whorl.run(converted, 2, {0: np.arange(8, dtype=np.float32), (1, 2): results}, push=0.5, specs={3: 10})
    assert results.tolist() == [n / 2 + 10 for n in range(8)]


def test_errors_are_data():
    assert whorl.validate(EXPORTER) == []
    with pytest.raises(whorl.InvalidError, match="<text>:4:") as caught:
        whorl.validate(UNIT.format("Export", "%1 = OpLabel OpReturnValue %void"))
    first = pickle.loads(pickle.dumps(caught.value)).diagnostics[0]
    assert (first.severity, first.line, first.word) == (whorl.Severity.ERROR, 4, None)
    with pytest.raises(whorl.InvalidError, match="Linkage"):
        whorl.convert(EXPORTER, "spv", env="vulkan1.3")
    assert whorl.convert(EXPORTER, "spv", env="vulkan1.3", validate=False)
    with pytest.raises(ValueError, match="vulkan9"):
        whorl.validate(EXPORTER, env="vulkan9")
    with pytest.raises(ValueError, match="glsl"):
        whorl.convert(EXPORTER, "glsl")


def test_optimizing_keeps_what_is_asked(glsl):
    module = whorl.read(glsl("#version 450\nlayout(binding = 7) buffer Idle { int x; };\nvoid main() {}"))
    assert whorl.reflect(whorl.optimize(module))["resources"] == []
    assert whorl.reflect(whorl.optimize(module, preserve_bindings=True))["resources"][0]["binding"] == 7
    assert bytes(pickle.loads(pickle.dumps(module))) == bytes(module)


def test_linking():
    info = whorl.reflect(whorl.link(IMPORTER, EXPORTER, create_library=True))
    assert (info["imports"], info["exports"]) == ([], ["f"])
    with pytest.raises(whorl.InvalidError, match="no module exports"):
        whorl.link(IMPORTER)


def test_a_pipeline_merges_and_warns(glsl):
    shared = "#version 450\nlayout(binding = 1) uniform Camera { vec4 eye; };\n"
    vertex = glsl(shared + "void main() { gl_Position = eye; }", "vert")
    fragment = glsl(shared + "layout(location = 0) in float idle; void main() { gl_FragDepth = eye.x; }", "frag")
    with pytest.warns(whorl.WhorlWarning, match="idle"):
        assert [one["stages"] for one in whorl.reflect(vertex, fragment)["resources"]] == [["vertex", "fragment"]]


def test_a_check_names_the_line(glsl):
    bindings = {"given": np.ones(4, np.float32), "Out": np.zeros(3, np.float32)}
    with pytest.raises(whorl.Fault, match=r"(?s)out of bounds.*shader\.comp:7"):
        whorl.run(glsl(SCALE), 1, bindings, push=1, check=True)


def test_what_cannot_be_used_in_place_is_refused(glsl):
    kernel, good = whorl.Kernel(glsl(SCALE)), np.ones(4, np.float32)
    frozen = np.frombuffer(good.tobytes(), np.float32)
    for bad, error, words in [
        (np.ones(4), TypeError, "float64, but the buffer holds f32"),
        (np.ones(4, np.int32), whorl.InvalidError, "i32, but the buffer holds f32"),
        (np.ones(8, np.float32)[::2], ValueError, "contiguously"),
        (np.ones(4, ">f4"), ValueError, "byte order"),
        (frozen, ValueError, "read-only"),
        ([1.0] * 4, TypeError, "needs an array"),
    ]:
        with pytest.raises(error, match=words):
            kernel.run(1, {"given": good, "Out": bad}, push=1)
    with pytest.raises(ValueError, match="no parameters at 'out'.*Out"):
        kernel.run(1, {"out": good})
    with pytest.raises(ValueError, match="twice"):
        kernel.run(1, {"given": good, 0: good})
    with pytest.raises(ValueError, match="-1"):
        kernel.run(-1)
    with pytest.raises(whorl.Error, match="not bound"):
        kernel.run(1, {"given": good}, push=1)
    kernel.run(1, {"given": frozen, "Out": good}, push=np.float32(3).tobytes())
    assert good.tolist() == [3] * 4


def test_an_opencl_kernel_takes_values_and_local_memory():
    out = np.zeros(1, np.float32)
    whorl.run(FILL, 1, {"out": out, "value": 2.5, 2: 4}, local_size=1, check=True)
    assert out[0] == 2.5


def test_python_goes_on_while_a_kernel_runs(glsl):
    kernel, flags = whorl.Kernel(glsl(WAIT)), np.zeros(2, np.uint32)
    with pytest.raises(whorl.Fault):
        kernel.run(1, {0: flags.copy()}, timeout=0.01)

    def release():
        while not flags[0]:
            pass
        flags[1] = 1

    thread = threading.Thread(target=release, daemon=True)
    thread.start()
    kernel.run(1, {0: flags}, timeout=60)
    assert flags.tolist() == [1, 1]


def test_images_are_sampled_and_written_in_place(glsl):
    shader = glsl("""#version 450
        layout(local_size_x = 2) in;
        layout(binding = 0) uniform sampler2D photo;
        layout(binding = 1, r32f) writeonly uniform image2DArray red;
        void main() {
            ivec3 at = ivec3(gl_GlobalInvocationID);
            imageStore(red, at, 255 * textureLod(photo, vec2(at.x / 2.0, 0.5), 0));
        }""")
    photo, red = np.array([[[10, 0, 0, 0], [30, 0, 0, 0]]], np.uint8), np.zeros((3, 1, 2), np.float32)
    bindings, formats = {"photo": photo, "red": red}, {"photo": "rgba8"}
    whorl.run(shader, (1, 1, 3), bindings, formats=formats, samplers={0: whorl.Sampler(linear=True)}, check=True)
    assert red.round().tolist() == [[[10, 20]]] * 3
    whorl.run(shader, 1, bindings, formats=formats, samplers={"photo": whorl.Sampler(True, "repeat")})
    assert red[0].round().tolist() == [[20, 20]]
    with pytest.raises(TypeError, match=r"rgba32f, and so needs float32 in the shape \(height, width, 4\)"):
        whorl.run(shader, 1, bindings)
    with pytest.raises(TypeError, match=r"\(layers, height, width, 1\)"):
        whorl.run(shader, 1, {"photo": photo, "red": red[0]}, formats=formats)
    with pytest.raises(ValueError, match="no image or sampler at 'foto'"):
        whorl.Kernel(shader, formats={"foto": "rgba8"})
    with pytest.raises(whorl.Error, match="rgba9"):
        whorl.Kernel(shader, formats={"photo": "rgba9"})
