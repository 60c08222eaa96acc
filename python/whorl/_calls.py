"""One use of the library: its context, its output, and its diagnostics as objects and exceptions."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from ctypes import byref, c_void_p, string_at
from dataclasses import dataclass
from enum import IntEnum

from . import _native
from ._native import core


class Severity(IntEnum):
    ERROR = 0
    WARNING = 1
    NOTE = 2  # Adds to the error or warning before it.


@dataclass(frozen=True)
class Diagnostic:
    """Its place is a line and a column of text, or the index of a binary's word. What is absent is None."""

    severity: Severity
    message: str
    rule: str | None
    file: str | None
    line: int | None
    column: int | None
    word: int | None
    excerpt: str | None
    source_file: str | None
    source_line: int | None


class Error(Exception):
    """Any failure that the library reports. As text, it is what the command would print."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(text)
        self.diagnostics = list(diagnostics)


class InvalidError(Error):
    """The input breaks a rule."""


class UnsupportedError(Error):
    """The input may be right, but whorl or the form asked for cannot express it."""


class Fault(Error):
    """A kernel failed while it ran, or took too long."""


class WhorlWarning(UserWarning):
    """What the library warns of in a call that succeeds."""


ERRORS = {_native.INVALID: InvalidError, _native.UNSUPPORTED: UnsupportedError, _native.FAULT: Fault}


def text_of(data: bytes | None) -> str | None:
    return None if data is None else data.decode(errors="replace")


def copy_of(given: _native.Diagnostic) -> Diagnostic:
    return Diagnostic(
        severity=Severity(given.severity),
        message=text_of(given.message) or "",
        rule=text_of(given.rule),
        file=text_of(given.file),
        line=given.line or None,
        column=given.column or None,
        word=given.word if given.has_word else None,
        excerpt=text_of(given.excerpt),
        source_file=text_of(given.source_file),
        source_line=given.source_line or None,
    )


class Output:
    """A WhorlBuffer, for a `with` statement."""

    def __init__(self, context: Context) -> None:
        self.handle = core.whorl_buffer_new(context.handle)
        if not self.handle:
            raise MemoryError
        self.sink = core.whorl_buffer_sink(self.handle)

    def __enter__(self) -> Output:
        return self

    def __exit__(self, *_: object) -> None:
        core.whorl_buffer_free(self.handle)

    def __bytes__(self) -> bytes:
        return string_at(core.whorl_buffer_data(self.handle), core.whorl_buffer_size(self.handle))


class Context:
    """A WhorlContext, for a `with` statement. No two calls share one, so any thread may make them."""

    def __init__(self) -> None:
        self.handle = core.whorl_context_new(None)
        if not self.handle:
            raise MemoryError

    def __enter__(self) -> Context:
        return self

    def __exit__(self, *_: object) -> None:
        core.whorl_context_free(self.handle)

    def diagnostics(self) -> list[Diagnostic]:
        count = core.whorl_diagnostic_count(self.handle)
        return [copy_of(core.whorl_diagnostic(self.handle, index).contents) for index in range(count)]

    def rendered(self) -> str:
        with Output(self) as output:
            core.whorl_render_diagnostics(self.handle, 0, output.sink)
            return bytes(output).decode(errors="replace").rstrip()

    def require(self, status: int) -> None:
        # The only sinks are buffers, which refuse only when they cannot grow.
        if status in (_native.NO_MEMORY, _native.SINK_FAILED):
            raise MemoryError
        if status != _native.OK:
            raise ERRORS.get(status, Error)(self.rendered(), self.diagnostics())

    def warn(self) -> None:
        if core.whorl_diagnostic_count(self.handle):
            warnings.warn(self.rendered(), WhorlWarning, stacklevel=2)

    def call(self, function: Callable[..., int], *arguments: object) -> None:
        self.require(function(self.handle, *arguments))
        self.warn()

    def written(self, function: Callable[..., int], *arguments: object) -> bytes:
        """For a function whose last parameter is a sink."""
        with Output(self) as output:
            self.call(function, *arguments, output.sink)
            return bytes(output)

    def made(self, free: Callable[..., None], function: Callable[..., int], *arguments: object) -> Handle:
        """For a function whose last parameter takes a new object."""
        handle = Handle(free)
        self.call(function, *arguments, byref(handle._as_parameter_))
        return handle


class Handle:
    """Owns an object of the library. ctypes passes it as a pointer."""

    def __init__(self, free: Callable[..., None]) -> None:
        self._as_parameter_ = c_void_p()
        self._free = free

    def __del__(self) -> None:
        self._free(self._as_parameter_)

    def __reduce__(self) -> str:
        raise TypeError("an object of the C library cannot be copied or pickled")
