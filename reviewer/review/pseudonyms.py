"""What people, and things that are named after them, are called in exports and reports."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from reviewer.labels import normalize
from reviewer.labels.source_list import SourceList
from reviewer_db import Connection
from reviewer_db.queries import photos, project, sources
from reviewer_db.records import Source

_EMAIL = re.compile(r"\S@[\w-]+\.[a-z]{2}", re.IGNORECASE)
_SHORTEST_PART = 3  # letters in a part of a name, below which it would match by chance


class Pseudonym(NamedTuple):
    pseudonym: str
    name: str
    kind: str


@dataclass(frozen=True)
class Pseudonyms:
    """Pseudonyms by real name. Whatever is not listed keeps its name.

    Each is made of a row's number in the database, which never changes and says nothing of the name.
    """

    experts: Mapping[str, str] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict)
    members: Mapping[str, str] = field(default_factory=dict)
    folders: Mapping[str, str] = field(default_factory=dict)

    def expert(self, name: str) -> str:
        return self.experts.get(name, name)

    def hides(self, title: str) -> bool:
        """Return whether the name of a file or folder would give away somebody who has a pseudonym."""
        return bool(self.experts) and _names_a_person(title, self.experts)

    def folder_names(self, by_id: Mapping[int, str]) -> dict[int, str]:
        return {id: self.folders.get(name, name) for id, name in by_id.items()}

    def rename_sources(self, original: SourceList) -> SourceList:
        """Return the list with its sources and their members renamed."""

        def renamed(source: Source) -> Source:
            members = tuple(self.members.get(name, name) for name in source.members)
            return replace(source, name=self.sources.get(source.name, source.name), members=members)

        return replace(
            original,
            sources=tuple(map(renamed, original.sources)),
            reference=original.reference and renamed(original.reference),
            captions=original.captions and renamed(original.captions),
            earlier_captions=tuple(map(renamed, original.earlier_captions)),
        )

    def rows(self) -> list[Pseudonym]:
        kinds = {"expert": self.experts, "source": self.sources, "member": self.members, "folder": self.folders}
        return [Pseudonym(given, name, kind) for kind, by_name in kinds.items() for name, given in by_name.items()]


NONE = Pseudonyms()


def load(conn: Connection, *, name_experts: bool = False) -> Pseudonyms:
    """Return the project's pseudonyms. With `name_experts` there are none, and every name stays as it is."""
    if name_experts:
        return NONE
    experts = {name: f"expert-{id}" for id, name in project.reviewers(conn).items()}
    by_source: dict[str, str] = {}
    by_member: dict[str, str] = {}
    for source in sorted(sources.list_all(conn), key=lambda source: source.id):
        # A sheet of decisions is named after its file, so an "expert" may be called exactly what a model is.
        others = [name for name in experts if source.kind == "dataset" or _words(name) != _words(source.name)]
        if _names_a_person(source.name, others):
            by_source.setdefault(source.name, f"unnamed-source-{source.id}")
        for place, member in enumerate(source.members, 1):
            if _EMAIL.search(member) or _names_a_person(member, experts):
                by_member.setdefault(member, f"unnamed-member-{source.id}-{place}")
    folders = {root.name: of_folder(root.id) for root in photos.list_roots(conn) if _names_a_person(root.name, experts)}
    return Pseudonyms(experts, by_source, by_member, folders)


def of_folder(root: int) -> str:
    return f"unnamed-folder-{root}"


def _names_a_person(title: str, people: Iterable[str]) -> bool:
    """Return whether a title holds someone's whole name, or one part of it, or is the name of the home folder.

    Of an e-mail address, what stands before the @ counts as the name.
    """
    words = _words(title)
    for name in people:
        name = name.partition("@")[0] or name
        whole = _words(name)
        runs = [whole, ["".join(whole)], *map(_words, re.split(r"[ .]", name))]
        if words == whole or any(len("".join(run)) >= _SHORTEST_PART and _contains_run(words, run) for run in runs):
            return True
    return title == Path.home().name


def _words(text: str) -> list[str]:
    return re.findall(r"\d+|[^\s\d.,()@+-]+", normalize.normalized_text(text))


def _contains_run(words: Sequence[str], run: Sequence[str]) -> bool:
    return f" {' '.join(run)} " in f" {' '.join(words)} "
