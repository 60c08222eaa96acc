"""Converts, validates, optimizes, links, reflects and runs SPIR-V. See docs/python.md."""

from ._calls import Diagnostic, Error, Fault, InvalidError, Severity, UnsupportedError, WhorlWarning
from ._images import Sampler
from ._kernels import Kernel, run
from ._modules import Module, Rules, Source, convert, link, optimize, read, reflect, validate
from ._native import core as _core

__version__: str = _core.whorl_version().decode()
__all__ = [
    "Diagnostic",
    "Error",
    "Fault",
    "InvalidError",
    "Kernel",
    "Module",
    "Rules",
    "Sampler",
    "Severity",
    "Source",
    "UnsupportedError",
    "WhorlWarning",
    "convert",
    "link",
    "optimize",
    "read",
    "reflect",
    "run",
    "validate",
]
