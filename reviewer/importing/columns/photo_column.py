"""Which column of a table holds its photos."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from urllib.parse import unquote

from reviewer.importing.columns.aliases import PHOTO_IDS, ROLES, match_roles
from reviewer.importing.columns.mapping import Sample, mostly
from reviewer.importing.originals import HASH_HEADINGS
from reviewer.importing.records import text
from reviewer.photos.image_io import is_photo_name, photo_stem

_DERIVED = re.compile(r"mask|segment|thumb|source|orig|duplicate|copy|nearest|similar|example|signature|upload|cropped")


def photo_columns(sample: Sample, chosen: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the columns that could hold the photos or their paths, the likeliest first.

    Columns that name the same files count as one. `chosen` gives the user's headings by role.
    """
    if "image" in chosen:
        return list(chosen["image"])
    free = [heading for heading in sample.headings if heading not in chain(*chosen.values())]
    named = match_roles(free, ROLES).get("image")
    if embedded := sorted(filter(sample.holds_photos, free), key=lambda heading: heading != named):  # masks last
        return embedded[:1]
    paths = [heading for heading in free if mostly(map(is_photo_name, sample.texts(heading)))]
    links = {f"{heading} url" for heading in paths}  # KoboToolbox puts one beside each photo
    paths = [heading for heading in paths if heading not in links and heading != named]
    own = [heading for heading in paths if not _DERIVED.search(heading)]
    columns = [named] if named else []
    for heading in own if own or named else paths:
        if all(_names_other_files(sample, heading, earlier) for earlier in columns):
            columns.append(heading)
    return columns


def id_column(sample: Sample, free: Sequence[str]) -> str | None:
    """Return the column that may hold hashes, or names with no extension. A survey tool's "_id" counts its forms."""
    headings = (*PHOTO_IDS, *HASH_HEADINGS)
    return next((heading for heading in headings if heading in free and sample.headings[heading][0] != "_"), None)


def _names_other_files(sample: Sample, one: str, other: str) -> bool:
    pairs = ((_stem(row.get(one)), _stem(row.get(other))) for row in sample.rows)
    return not mostly(theirs and (own.endswith(theirs) or theirs.endswith(own)) for own, theirs in pairs if own)


def _stem(cell: object) -> str:
    return photo_stem(unquote(text(cell)).strip().lower().replace("\\", "/"))
