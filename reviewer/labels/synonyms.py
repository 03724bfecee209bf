"""Sets of spellings that mean the same, for one kind of name and, for problems, on one crop."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from reviewer.labels.normalize import key

Met = Mapping[str, tuple[int, str]]
"""By key, when a project first met a name, and its spelling then."""


@dataclass(eq=False)
class _Set:
    name: str
    spellings: dict[str, str]
    """By key, those that may be shown: not the ones that were merged away."""
    chosen: bool = False
    """Somebody chose the name, so it is shown whichever spelling the project met first."""
    local: bool = False
    """It holds on this crop alone."""


@dataclass
class Synonyms:
    crop_keys: Collection[str] = ()
    """A class of this crop may repeat the crop's name, as "apple scab" does."""
    _sets: dict[str, _Set] = field(default_factory=dict)
    _former: dict[str, str] = field(default_factory=dict)

    def read(self, name: str) -> str | None:
        """What `name` is shown as, or None where it is not known."""
        found = self._find(name)
        return found.name if found else None

    def keys_of(self, name: str) -> list[str]:
        own = self._find(name)
        return [spelling for spelling, its in self._sets.items() if its is own] or [key(name)]

    def unrenamed(self, name: str) -> str:
        """The name that a renaming replaced by `name`, which stays right if that is undone."""
        return self._former.get(key(name), name)

    def define(self, name: str, synonyms: Collection[str], *, chosen: bool, local: bool) -> None:
        own = self._own(name)
        for synonym in synonyms:
            own.spellings |= self._absorb(own, synonym).spellings
        own.local |= local
        if chosen:
            own.name, own.chosen = name, True

    def merge(self, name: str, into: str) -> None:
        self._absorb(self._own(into), name)

    def rename(self, name: str, to: str) -> None:
        own = self._own(name)
        if self._find(to) is not own:
            self._former[key(to)] = self.unrenamed(name)
        self._absorb(own, to)
        own.name, own.chosen = to, True

    def separate(self, name: str, other: str) -> None:
        shared = self._find(name)
        if shared is None or shared is not self._find(other):
            return
        if key(name) == key(shared.name):
            name, other = other, name
        shared.spellings.pop(key(name), None)
        self._sets[key(name)] = _Set(name, {key(name): name})

    def spell_as_met(self, here: Met, anywhere: Met) -> None:
        """Show each set as the project's own data first spelled it, so that exports keep a dataset's words."""
        for own in set(self._sets.values()):
            met = here if own.local else anywhere
            used = [(met[its][0], name != own.name, name) for its, name in own.spellings.items() if its in met]
            if used and not own.chosen:
                own.name = min(used)[2]

    def _find(self, name: str) -> _Set | None:
        wanted = key(name)
        if wanted in self._sets:
            return self._sets[wanted]
        shortened = (self._sets.get(wanted[len(crop) :]) for crop in self.crop_keys if wanted.startswith(crop))
        return next((found for found in shortened if found and found.local), None)

    def _own(self, name: str) -> _Set:
        return self._sets.setdefault(key(name), self._find(name) or _Set(name, {key(name): name}))

    def _absorb(self, own: _Set, name: str) -> _Set:
        absorbed = self._own(name)
        own.local |= absorbed.local
        self._sets |= dict.fromkeys(self.keys_of(name), own)
        return absorbed
