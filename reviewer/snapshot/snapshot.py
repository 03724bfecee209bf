"""What the machines say of every photo, as arrays indexed by photo id. Nothing that an expert said goes into it.

It is made once for each state of the sources and names, and kept in the project's cache.
"""

import json
import shutil
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviewer.labels.diagnosis import diagnosis
from reviewer.labels.normalize import CANNOT_TELL
from reviewer.labels.source_list import SourceList
from reviewer.storage import disk
from reviewer_db.bulk import hash_id
from reviewer_db.records import Diagnosis, Label

Array = NDArray[Any]
_LAYOUT, _ABOUT = 6, "about.json"


class Said(NamedTuple):
    """A proposal less its caption, as it reads today."""

    label: Label = Label()
    voted: bool = False
    fallback: bool = False


class Diagnoses:
    """Compares the diagnoses of many labels at once. A label is given by its place in the list."""

    def __init__(self, labels: Sequence[Label]) -> None:
        said = [diagnosis(label) for label in labels]
        crops, problems = (
            [None if part == CANNOT_TELL else part for part in parts] for parts in zip(*said, strict=True)
        )
        self.crop, self.problem = coded(crops)[1], coded(problems)[1]
        self.listed, self.code = coded([its if problem else None for its, problem in zip(said, problems, strict=True)])

    def same(self, one: Array, other: Array) -> Array:
        """Whether both name one problem, on crops that do not differ."""
        problem, crop, theirs = self.problem[one], self.crop[one], self.crop[other]
        found: Array = (problem > 0) & (problem == self.problem[other]) & ((crop == theirs) | (crop * theirs == 0))
        return found


def coded(values: Sequence[Any]) -> tuple[list[Any], Array]:
    """The different values, None first, and the place of each of `values` among them."""
    places: dict[Any, int] = {None: 0}
    codes = np.array([places.setdefault(value, len(places)) for value in values], np.int32)
    return list(places), codes


@dataclass(frozen=True)
class Snapshot:
    stamp: str
    saids: Sequence[Said]
    """Arrays of labels hold places in this list. The first stands for no proposal."""
    facets: Mapping[str, Sequence[str | None]]
    """The values of the split and of each kind of metadata, None first."""
    signals: Sequence[str]
    arrays: Mapping[str, Array]

    @property
    def size(self) -> int:
        return len(self.arrays["draw"])

    @property
    def last_id(self) -> int:
        return self.size - 1

    @property
    def exists(self) -> Array:
        found: Array = self.arrays["import"] > 0
        return found

    @property
    def reference(self) -> Array:
        """The label that each photo's review starts from."""
        return self.arrays["reference"]

    @cached_property
    def diagnoses(self) -> Diagnoses:
        return Diagnoses([said.label for said in self.saids])

    @cached_property
    def shuffled(self) -> Array:
        """Photo ids in the imports' random order."""
        ids = np.flatnonzero(self.exists).astype(np.int32)
        return ids[np.argsort(self.arrays["draw"][ids])]

    def has(self, source: int) -> bool:
        return f"said {source}" in self.arrays

    def of(self, what: str, source: int, member: int | None = None) -> Array:
        """A source's or a member's `said` or `trust`, or a source's `confidence` or `caption`."""
        return self.arrays[f"{what} {source}" if member is None else f"{what} {source} {member}"]

    def known(self, source: int) -> Array | None:
        """By photo, whether experts had answered before the source came. None where it cannot have learned of any."""
        return self.arrays.get(f"known {source}")

    def trained(self, source: int) -> Array | None:
        """By photo, whether the source's model was trained on it or on a copy. None where none is known to be."""
        return self.arrays.get(f"trained {source}")

    def signal(self, name: str, photo: int) -> float:
        return float(self.arrays["signals"][self.signals.index(name), photo]) if name in self.signals else 0

    def facet(self, name: str) -> Array:
        return self.arrays[f"facet {list(self.facets).index(name)}"]

    def saying(self, labels: Array, crop: str | None, problem: str | None) -> Array:
        """Which of `labels` give this crop and this problem. None stands for any."""
        return np.array([fits(diagnosis(said.label), crop, problem) for said in self.saids])[labels]


def fits(said: Diagnosis, crop: str | None, problem: str | None) -> bool:
    return crop in (None, said.crop) and problem in (None, said.problem)


def stamp_of(uid: str, edition: int, lineup: SourceList) -> str:
    """Differs whenever a snapshot would."""
    references = [its and its.id for its in (lineup.reference, lineup.captions, *lineup.earlier_captions)]
    sources = [(source.id, source.fingerprint, source.photos) for source in lineup.sources]
    return f"{hash_id((_LAYOUT, uid, edition, sources, references, lineup.vocabulary.changes)):x}"


def load(cache: Path, stamp: str) -> Snapshot | None:
    """Its arrays are mapped, so that a process holds only those that it uses."""
    folder = cache / "labels" / stamp
    try:
        saids, facets, signals, names = json.loads((folder / _ABOUT).read_bytes())
        arrays = {name: np.asarray(np.load(folder / f"{at}.npy", mmap_mode="r")) for at, name in enumerate(names)}
    except (OSError, ValueError, EOFError):
        return None
    labels = [Said(Label(*its)._replace(further=tuple(its[3])), *marks) for its, *marks in saids]
    return Snapshot(stamp, labels, facets, signals, arrays)


def save(cache: Path, snapshot: Snapshot) -> None:
    """In place of the one before. A full disk only makes the next use slower."""
    folder = cache / "labels"
    scratch = folder / uuid.uuid4().hex
    with suppress(OSError):
        scratch.mkdir(parents=True)
        about = [snapshot.saids, snapshot.facets, snapshot.signals, list(snapshot.arrays)]
        (scratch / _ABOUT).write_bytes(json.dumps(about).encode())
        for at, array in enumerate(snapshot.arrays.values()):
            np.save(scratch / f"{at}.npy", array, allow_pickle=False)
        for file in scratch.iterdir():
            disk.sync(file)  # or a power cut could leave zeros that pass for labels
        for old in set(folder.iterdir()) - {scratch}:
            shutil.rmtree(old, ignore_errors=True)
        scratch.replace(folder / snapshot.stamp)
    shutil.rmtree(scratch, ignore_errors=True)
