"""The kinds of lesion that a class's description speaks of. The list of words is model-written."""

import re
from functools import lru_cache

# Each kind, the words that show it, and its family: kinds of one family pass for each other in a photo.
_KINDS = (
    ("Raised pustules", r"pustules?|blisters?|orange powder", "raised"),
    ("Galls or swellings", r"galls?|swellings?", "raised"),
    (
        "A powdery or mouldy coating",
        r"powdery (patches|coating|growth)|mou?ld|coating|velvety|fuzzy|(white|grey|gray) growth",
        "coat",
    ),
    ("Webbing", r"webs?|webbing", "coat"),
    ("Spots", r"spots?|flecks?|specks?|dots|stippl\w+|speckl\w+", "patch"),
    ("Large blotches", r"blotch(es)?|scorch\w*|(brown|dead|necrotic) (patches|areas)", "patch"),
    ("Streaks or long lesions", r"streaks?|stripes?|(long|elongated) [\w -]{0,20}lesions|cigar-shaped", "patch"),
    ("Mines or tunnels", r"mines?|tunnels?|trails?", "eaten"),
    ("Holes or chewed edges", r"holes?|chewed", "eaten"),
    ("Mottling or mosaic", r"mottl\w+|mosaic", "patch"),
    ("Curling or distortion", r"curl\w*|distort\w+|twisted|cupped|pucker\w+", "shape"),
    ("Wilting", r"wilt\w*|droop\w*", "shape"),
)
_DENIED = re.compile(r"(?i)\b(no|not|without|free of)\b[^.;]*")


@lru_cache(maxsize=4096)
def of(description: str) -> tuple[str | None, tuple[str, ...]]:
    """The kind that it names first, and those of the families that it never names."""
    text = _DENIED.sub("", description)
    found = sorted(
        (m.start(), kind, family) for kind, words, family in _KINDS if (m := re.search(rf"(?i)\b({words})\b", text))
    )
    families = {family for *_, family in found}
    return found[0][1] if found else None, tuple(kind for kind, _, family in _KINDS if family not in families)
