"""Every source's labels as arrays indexed by photo id, and their cache on disk. No expert's answer goes into them."""

import json
import shutil
import uuid
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reviewer.labels.diagnosis import diagnosis_of, given_fields
from reviewer.labels.normalize import CANNOT_TELL
from reviewer.storage import disk
from reviewer_db.records import Diagnosis, Label

Array = NDArray[Any]
CACHE_FORMAT = 12
"""Raise this whenever an array changes in name or meaning. It is in the stamp, so older caches are then rebuilt."""
_INDEX = "about.json"


class SourceLabel(NamedTuple):
    """A proposal's label without the caption, under today's names."""

    label: Label = Label()
    voted: bool = False
    fallback: bool = False


class DiagnosisCodes:
    """The crop, problem and diagnosis of each label in a list, as numbers. 0 stands for none or "cannot tell"."""

    def __init__(self, labels: Sequence[Label]) -> None:
        diagnoses = [diagnosis_of(label) for label in labels]
        self.crop = encode([None if d.crop == CANNOT_TELL else d.crop for d in diagnoses])[1]
        self.problem = encode([None if d.problem == CANNOT_TELL else d.problem for d in diagnoses])[1]
        self.distinct, self.code = encode([None if d.problem in (None, CANNOT_TELL) else d for d in diagnoses])

    def same(self, one: Array, other: Array) -> Array:
        """Return whether the labels at these indices name one problem, on crops that do not differ."""
        problem, crop, other_crop = self.problem[one], self.crop[one], self.crop[other]
        crops_fit = (crop == other_crop) | (crop * other_crop == 0)
        return np.asarray((problem > 0) & (problem == self.problem[other]) & crops_fit)


def encode(values: Sequence[Any]) -> tuple[list[Any], Array]:
    """Return the distinct values, None first, and the index of each of `values` among them."""
    indices: dict[Any, int] = {None: 0}
    codes = np.array([indices.setdefault(value, len(indices)) for value in values], np.int32)
    return list(indices), codes


@dataclass(frozen=True)
class Snapshot:
    stamp: str
    labels: Sequence[SourceLabel]
    """The distinct labels, which the arrays refer to by index. The first stands for no proposal."""
    facets: Mapping[str, Sequence[str | None]]
    """The values of the split and of each column of metadata, each in its first spelling, None first."""
    signals: Mapping[str, float]
    """The name and prior weight of each row of the array "signals"."""
    arrays: Mapping[str, Array]

    @property
    def size(self) -> int:
        return len(self.arrays["draw"])

    @property
    def exists(self) -> Array:
        return np.asarray(self.arrays["import"] > 0)

    @property
    def reference(self) -> Array:
        """The label that each photo's review starts from: the reference's, or that of the source that stands in."""
        return self.arrays["reference"]

    @cached_property
    def diagnoses(self) -> DiagnosisCodes:
        return DiagnosisCodes([entry.label for entry in self.labels])

    @cached_property
    def shuffled(self) -> Array:
        """Photo ids in the imports' random order."""
        ids = np.flatnonzero(self.exists).astype(np.int32)
        return ids[np.argsort(self.arrays["draw"][ids])]

    def has(self, source: int) -> bool:
        return f"label {source}" in self.arrays

    def column(
        self, name: Literal["label", "trust", "confidence", "caption"], source: int, member: int | None = None
    ) -> Array:
        """Return one of a source's arrays. A council's member has only a label and a trust."""
        return self.arrays[f"{name} {source}" if member is None else f"{name} {source} {member}"]

    def answered_before(self, source: int) -> Array | None:
        """Flag the photos whose answers the source may have learned from. Return None if there are none."""
        return self.arrays.get(f"answered before {source}")

    def trained_on(self, source: int) -> Array | None:
        """Flag the photos that the source's model was trained on, and their copies. Return None if there are none."""
        return self.arrays.get(f"trained on {source}")

    def signal(self, name: str) -> Array:
        """Return a signal's value by photo."""
        if name not in self.signals:
            return np.broadcast_to(np.float32(0), self.size)
        return np.asarray(self.arrays["signals"][list(self.signals).index(name)])

    def facet(self, name: str) -> Array:
        return self.arrays[f"facet {list(self.facets).index(name)}"]

    def group_of(self, photo: int) -> Array:
        """Return the photo and its copies, by rising id. It is empty for a photo that has no copy or is too new."""
        groups, members = self.arrays["copy of"], self.arrays["copies by group"]
        group, key = groups[photo] if photo < self.size else 0, groups.__getitem__
        return members[bisect_left(members, group, key=key) : bisect_right(members, group, key=key)]

    def with_copies(self, flags: Array) -> Array:
        """Flag the flagged photos' copies too."""
        return with_copies(self.arrays["copy of"], flags)

    def naming(self, labels: Array, *wanted: Diagnosis) -> Array:
        """Flag those of `labels` that fit one of the diagnoses."""
        among = set(wanted)
        return np.array([fits(entry.label, among) for entry in self.labels])[labels]


def copies_by_group(groups: Array) -> Array:
    """Return the photos that have a copy, group after group, so that finding one group needs no pass over them all."""
    members = np.flatnonzero(groups).astype(np.int32)
    return members[np.argsort(groups[members], kind="stable")]


def with_copies(groups: Array, chosen: Array | list[int]) -> Array:
    """Flag the photos that are `chosen`, by flags or by ids, and their copies. `groups` is the array "copy of"."""
    is_chosen_group = np.zeros(len(groups), bool)
    is_chosen_group[groups[chosen]] = True
    is_chosen_group[0] = False  # which stands for having no copy
    flags = is_chosen_group[groups]
    flags[chosen] = True
    return np.asarray(flags)


def fits(label: Label, wanted: Collection[Diagnosis]) -> bool:
    """Return whether the label has the crop and the problem of one of these, where None stands for any."""
    crop, problem = label.crop, diagnosis_of(label).problem
    return any(each in wanted for each in ((crop, problem), (crop, None), (None, problem), (None, None)))


def load(cache: Path, stamp: str) -> Snapshot | None:
    """Return the cached snapshot, if it is whole. The arrays are mapped, so a process holds only those it uses."""
    folder = cache / "labels" / stamp
    try:
        index = json.loads((folder / _INDEX).read_bytes())
        arrays = {name: np.load(folder / f"{n}.npy", mmap_mode="r") for n, name in enumerate(index["arrays"])}
        labels = [_source_label(**entry) for entry in index["labels"]]
    except (OSError, ValueError, EOFError, TypeError, KeyError):
        return None
    return Snapshot(stamp, labels, index["facets"], index["signals"], {k: np.asarray(v) for k, v in arrays.items()})


def _source_label(label: Mapping[str, Any], voted: bool, fallback: bool) -> SourceLabel:
    values: dict[str, Any] = {name: tuple(value) if isinstance(value, list) else value for name, value in label.items()}
    return SourceLabel(Label(**values), voted, fallback)


def save(cache: Path, snapshot: Snapshot) -> None:
    """Replace the cached snapshot. A full disk only makes the next use slower."""
    folder = cache / "labels"
    scratch = folder / uuid.uuid4().hex
    labels = [entry._asdict() | {"label": given_fields(entry.label)} for entry in snapshot.labels]
    index = {"labels": labels, "facets": snapshot.facets, "signals": snapshot.signals, "arrays": list(snapshot.arrays)}
    with suppress(OSError):
        scratch.mkdir(parents=True)
        (scratch / _INDEX).write_bytes(json.dumps(index).encode())
        for n, array in enumerate(snapshot.arrays.values()):
            np.save(scratch / f"{n}.npy", array, allow_pickle=False)
        for file in scratch.iterdir():
            disk.sync(file)  # or a power cut could leave zeros that pass for labels
        for old in set(folder.iterdir()) - {scratch}:
            shutil.rmtree(old, ignore_errors=True)
        scratch.replace(folder / snapshot.stamp)
    shutil.rmtree(scratch, ignore_errors=True)
