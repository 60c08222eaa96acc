"""Images as NumPy arrays, and samplers, in the library's terms."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._modules import Module, reflect
from ._native import Parameter, core

# A name, a binding of set 0 or an argument's index, (set, binding), or (set, binding, element).
Place = str | int | tuple[int, int] | tuple[int, int, int]
Address = Literal["clamp", "repeat", "mirror", "border"]
Compare = Literal["none", "never", "less", "equal", "less-equal", "greater", "not-equal", "greater-equal", "always"]
AXES = {"1D": ["width"], "Buffer": ["width"], "3D": ["depth", "height", "width"]}


@dataclass(frozen=True)
class Sampler:
    """How an image is sampled. `linear` blends the texels around a point, where the default takes the nearest."""

    linear: bool = False
    address: Address = "clamp"
    unnormalized: bool = False
    compare: Compare = "none"

    def __post_init__(self) -> None:
        for word, known in (self.address, get_args(Address)), (self.compare, get_args(Compare)):
            if word not in known:
                raise ValueError(f"{word!r} is not one of {', '.join(known)}")


def numbers_of(place: int | tuple[int, ...]) -> tuple[int, ...]:
    """Set, binding and element."""
    return (*place, 0)[:3] if isinstance(place, tuple) else (0, place, 0)


class Variables:
    """An entry point's variables by reflection, since a kernel is compiled for its formats and samplers."""

    def __init__(self, module: Module, entry: str | None) -> None:
        self._module, self._entry = module, entry

    @cached_property
    def _by_place(self) -> dict[tuple[int, ...], dict[str, Any]]:
        info = reflect(self._module)
        found: dict[tuple[int, ...], dict[str, Any]] = {}
        for entry in info["entry_points"]:
            if self._entry in (None, entry["name"]):
                found |= {(0, index, 0): argument for index, argument in enumerate(entry["arguments"])}
        # A sampler may share the binding of an image, which then counts.
        for resource in sorted(info["resources"], key=lambda resource: bool(resource.get("image"))):
            found[resource["set"] or 0, resource["binding"] or 0, 0] = resource
        return found

    def _place(self, place: Place) -> tuple[int, ...]:
        for at, variable in self._by_place.items():
            if variable["name"] == place if isinstance(place, str) else at[:2] == numbers_of(place)[:2]:
                return at if isinstance(place, str) else numbers_of(place)
        raise ValueError(f"the kernel has no image or sampler at {place!r}")

    def images(self, formats: Mapping[Any, str]) -> list[_native.Image]:
        return [_native.Image(*self._place(place), name.encode()) for place, name in formats.items()]

    def samplers(self, given: Mapping[Any, Sampler]) -> list[_native.Sampler]:
        return [
            _native.Sampler(
                *self._place(place),
                linear=sampler.linear,
                unnormalized=sampler.unnormalized,
                address=get_args(Address).index(sampler.address),
                compare=get_args(Compare).index(sampler.compare),
            )
            for place, sampler in given.items()
        ]

    def image_of(self, place: Place, parameter: Parameter, array: NDArray[Any]) -> _native.Image:
        """The size of the image whose texels the array holds."""
        kind = self._by_place[parameter.set, parameter.binding, 0]["image"]
        axes = ["layers"] * (kind["arrayed"] or kind["dim"] == "Cube") + AXES.get(kind["dim"], ["height", "width"])
        texel = core.whorl_texel_format(parameter.format).contents
        # A packed texel is one word.
        name = core.whorl_scalar_name(texel.scalar).decode() if texel.scalar else f"u{8 * texel.size}"
        dtype = np.dtype(f"{name[0]}{int(name[1:]) // 8}")
        channels = texel.size // dtype.itemsize
        rest = array.shape[len(axes) :]
        if array.dtype != dtype or array.ndim < len(axes) or not array.size or (rest or (1,)) != (channels,):
            raise TypeError(
                f"the image {place!r} has the format {parameter.format.decode()}, and so needs {dtype} in the shape "
                f"({', '.join(axes)}, {channels}), not {array.dtype} in {array.shape}; `formats` can name another"
            )
        sizes = dict(zip(axes, array.shape, strict=False))
        extent = tuple(sizes.get(axis, 1) for axis in ("width", "height", "depth"))
        return _native.Image(parameter.set, parameter.binding, parameter.element, None, extent, sizes.get("layers", 1))
