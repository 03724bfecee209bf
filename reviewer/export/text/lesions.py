"""The kinds of lesion that a class's description speaks of. The table is model-written."""

import re
from functools import lru_cache

# By a short name: the kind as an option, the words that show it, and the kinds that it can pass for in a photo.
_KINDS = {
    "pustule": ("Raised pustules", r"pustules?|blisters?|orange powder", "gall coat spot streak"),
    "gall": ("Galls or swellings", r"galls?|swellings?", "pustule spot curl"),
    "coat": (
        "A powdery or mouldy coating",
        r"powdery (patches|coating|growth)|mou?ld|coating|velvety?|fuzzy|(white|grey|gray) growth",
        "web pustule spot blotch mottle",
    ),
    "web": ("Webbing", r"webs?|webbing", "coat spot mottle"),
    "spot": ("Spots", r"spots?|flecks?|specks?|dots|stippl\w+|speckl\w+", "pustule blotch hole"),
    "blotch": (
        "Large blotches",
        r"blotch(es)?|scorch\w*|(brown|dead|necrotic) (patches|areas)",
        "spot streak wilt mine",
    ),
    "streak": (
        "Streaks or long lesions",
        r"streaks?|stripes?|(long|elongated|narrow) [\w -]{0,24}lesions",
        "spot blotch mottle mine",
    ),
    "mine": ("Mines or tunnels", r"mines?|tunnels?|trails?", "blotch streak hole spot"),
    "hole": ("Holes or chewed edges", r"holes?|chewed", "mine spot"),
    "mottle": ("Mottling or mosaic", r"mottl\w+|mosaic", "spot streak curl blotch"),
    "curl": ("Curling or distortion", r"curl\w*|distort\w+|twisted|cupped|pucker\w+", "wilt mottle gall"),
    "wilt": ("Wilting", r"wilt\w*|droop\w*", "curl blotch"),
}
_DENIED = re.compile(r"(?i)\b(no|not|without|free of)\b[^.;]*")


@lru_cache(maxsize=4096)
def of(description: str) -> tuple[str | None, tuple[str, ...]]:
    """The kind that it names first, and those that nothing it names can pass for."""
    text = _DENIED.sub("", description)
    matches = ((re.search(rf"(?i)\b({words})\b", text), name) for name, (_, words, _) in _KINDS.items())
    named = [name for _, name in sorted((match.start(), name) for match, name in matches if match)]
    near = {its for name in named for its in (name, *_KINDS[name][2].split())}
    return _KINDS[named[0]][0] if named else None, tuple(its[0] for name, its in _KINDS.items() if name not in near)
