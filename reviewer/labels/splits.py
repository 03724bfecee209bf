"""The names of splits."""

from collections.abc import Collection, Sequence

from reviewer.errors import ReviewerError

USUAL = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def usual(name: str) -> str:
    return USUAL.get(name.lower(), name)


def chosen(wanted: Sequence[str], in_use: Collection[str]) -> list[str]:
    """The project's own spellings of the splits that a user named."""
    for name in wanted:
        if not any(usual(its).lower() == usual(name).lower() for its in in_use):
            next_step = f"Choose from: {', '.join(sorted(in_use))}." if in_use else "An export draws splits."
            raise ReviewerError(f"No photo is in the split {name!r}. {next_step}")
    return [its for its in in_use if usual(its).lower() in {usual(name).lower() for name in wanted}]


def held_out(name: str) -> tuple[int, str]:
    """Sorts splits from the least held out to the most: train, validation, those with other names, test."""
    return {"train": 0, "validation": 1, "test": 3}.get(usual(name), 2), usual(name)
