"""Taking a long list or array a part at a time."""

from collections.abc import Iterator
from typing import Protocol, TypeVar

Part_co = TypeVar("Part_co", covariant=True)


class _Sliceable(Protocol[Part_co]):
    def __len__(self) -> int: ...
    def __getitem__(self, key: slice, /) -> Part_co: ...


def batched(items: _Sliceable[Part_co], size: int) -> Iterator[Part_co]:
    """Yield slices of `size` items. Unlike with `itertools.batched`, the parts of an array are arrays."""
    return (items[first : first + size] for first in range(0, len(items), size))
