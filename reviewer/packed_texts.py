"""Many texts in one block of memory.

Python keeps small strings in arenas of 1 MB, and gives an arena back only when nothing else lives in it. So a list
of 256,000 captions leaves much of its memory behind when it is dropped. A block is smaller, and is given back whole.
"""

from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise, repeat

import numpy as np
from numpy.typing import NDArray

_EMPTY = -1


class PackedTexts:
    """A list of texts. Threads may share one that is no longer added to."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._utf8, self._bounds = bytearray(), array("q", [0])
        self._copy_of: PackedTexts | None = None
        self.extend(texts)

    def extend(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.append(text)

    def append(self, text: str) -> None:
        self._utf8 += text.encode("utf-8", "surrogatepass")
        self._bounds.append(len(self._utf8))

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, number: int) -> str:
        return self._utf8[self._bounds[number] : self._bounds[number + 1]].decode("utf-8", "surrogatepass")

    def __iter__(self) -> Iterator[str]:
        return (self._utf8[start:end].decode("utf-8", "surrogatepass") for start, end in pairwise(self._bounds))

    @cached_property
    def folded(self) -> "PackedTexts":
        """The texts case-folded. A copy folds only those that it has gained."""
        folded = PackedTexts()
        if (original := self._copy_of) is not None:
            folded._utf8, folded._bounds = original.folded._utf8[:], original.folded._bounds[:]
        elif self._utf8.isascii():  # English captions are folded in one step, and keep their lengths
            folded._utf8, folded._bounds = self._utf8.lower(), self._bounds[:]
        folded.extend(self[number].casefold() for number in range(len(folded), len(self)))
        return folded

    def holding(self, phrase: str, numbers: NDArray[np.integer] | slice = slice(None)) -> NDArray[np.bool]:
        """Flag, for each text or for each of these, whether it holds a phrase."""
        bounds, wanted = np.asarray(self._bounds), phrase.encode("utf-8", "surrogatepass")
        starts, ends = bounds[:-1][numbers], bounds[1:][numbers]
        if wanted not in self._utf8:  # one look through the block is quicker than one for each text
            return np.zeros(len(starts), bool)
        return np.fromiter(map(self._utf8.find, repeat(wanted), starts.data, ends.data), np.int64, len(starts)) >= 0


class DistinctTexts(PackedTexts):
    """Each text once, numbered in the order of `add`. Text 0 is the empty one."""

    def __init__(self) -> None:
        super().__init__()
        self._hashes, self._slots = array("q"), array("i", [_EMPTY]) * 8  # a hash table with linear probing
        self.add("")

    def number(self, text: str) -> int | None:
        number = self._slots[self._slot_of(text)]
        return None if number == _EMPTY else number

    def __contains__(self, text: str) -> bool:
        return self.number(text) is not None

    def add(self, text: str) -> int:
        """Return a text's number, giving it the next one if it is new."""
        slot = self._slot_of(text)
        if (number := self._slots[slot]) == _EMPTY:
            number = self._slots[slot] = len(self._hashes)
            self._hashes.append(hash(text))
            self.append(text)
            if 2 * number > len(self._slots):
                self._grow()
        return number

    def copy(self) -> "DistinctTexts":
        other = DistinctTexts()
        other._utf8, other._bounds = self._utf8[:], self._bounds[:]
        other._hashes, other._slots, other._copy_of = self._hashes[:], self._slots[:], self
        return other

    def _slot_of(self, text: str) -> int:
        """Return the slot that has a text's number, or else the empty one that it would take."""
        slots, hashed = self._slots, hash(text)
        slot = hashed % len(slots)
        while (number := slots[slot]) != _EMPTY and (self._hashes[number] != hashed or self[number] != text):
            slot = (slot + 1) % len(slots)
        return slot

    def _grow(self) -> None:
        size = 4 * len(self._slots)
        self._slots = slots = array("i", [_EMPTY]) * size
        for number, hashed in enumerate(self._hashes):
            slot = hashed % size
            while slots[slot] != _EMPTY:
                slot = (slot + 1) % size
            slots[slot] = number
