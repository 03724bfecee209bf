"""The names of splits."""

USUAL = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def usual(name: str) -> str:
    return USUAL.get(name.lower(), name)


def held_out(name: str) -> tuple[int, str]:
    """Sorts splits from the least held out to the most: train, validation, those with other names, test."""
    return {"train": 0, "validation": 1, "test": 3}.get(usual(name), 2), usual(name)
