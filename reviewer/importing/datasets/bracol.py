"""BRACOL's `dataset.csv` (Esgario et al.), which gives its coffee leaves' problems as numbers."""

from collections.abc import Collection
from dataclasses import replace

from reviewer.importing.options import ImportOptions

_FLAGS = ("miner", "rust", "phoma", "cercospora")
_STRESSES = ("healthy", "leaf miner", "rust", "phoma", "cercospora", "cannot tell")


def fits(headings: Collection[str]) -> bool:
    return all(heading in headings for heading in ("predominant stress", *_FLAGS))


def mapped(said: ImportOptions) -> ImportOptions:
    """Its mapping, under whatever the user said."""
    columns = {} if "predominant stress" in sum(said.columns.values(), ()) else {"disease": ("predominant stress",)}
    return replace(
        said,
        columns={**columns, "further": _FLAGS, **said.columns},
        codes={
            **said.codes,
            "disease": dict(zip("012345", _STRESSES, strict=True)) | dict(said.codes.get("disease", {})),
        },
        defaults={"crop": "coffee", **said.defaults},
    )
