"""BRACOL's `dataset.csv` (Esgario et al.), which gives its coffee leaves' problems as numbers."""

from collections.abc import Collection
from dataclasses import replace

from reviewer.importing.options import ImportOptions

_MAIN_COLUMN, _FLAG_COLUMNS = "predominant stress", ("miner", "rust", "phoma", "cercospora")
_STRESSES = {"0": "healthy", "1": "leaf miner", "2": "rust", "3": "phoma", "4": "cercospora", "5": "cannot tell"}


def fits(headings: Collection[str]) -> bool:
    return all(heading in headings for heading in (_MAIN_COLUMN, *_FLAG_COLUMNS))


def with_mapping(options: ImportOptions) -> ImportOptions:
    """Add BRACOL's columns and codes to the user's options, which take precedence."""
    columns = {} if _MAIN_COLUMN in sum(options.columns.values(), ()) else {"disease": (_MAIN_COLUMN,)}
    return replace(
        options,
        columns={**columns, "further": _FLAG_COLUMNS, **options.columns},
        codes={**options.codes, "disease": {**_STRESSES, **options.codes.get("disease", {})}},
        defaults={"crop": "coffee", **options.defaults},
    )
