"""Leaves drawn by the program: an outline for each crop, and lesions that differ by disease."""

import math
from collections.abc import Callable
from random import Random

from PIL import Image, ImageDraw, ImageFilter

SIZE = 900
_Point = tuple[float, float]
_Pen = ImageDraw.ImageDraw

# Half the width, how far up the widest part is, lobes, depth of the lobes, colour.
_SHAPES = {
    "tomato": (215, 0.80, 7, 0.26, (62, 122, 54)),
    "potato": (240, 0.90, 1, 0.00, (54, 112, 58)),
    "apple": (205, 0.95, 34, 0.05, (74, 132, 52)),
    "maize": (115, 0.70, 3, 0.05, (96, 148, 58)),
}


def _blob(pen: _Pen, rng: Random, at: _Point, radius: float, colour: str, rough: float = 0.1, tall: float = 1) -> None:
    reach = [radius * (1 + rng.uniform(-rough, rough)) for _ in range(20)]
    turn = math.tau / len(reach)
    pen.polygon(
        [(at[0] + r * math.cos(i * turn), at[1] + r * tall * math.sin(i * turn)) for i, r in enumerate(reach)], colour
    )


def _ringed_spot(pen: _Pen, rng: Random, at: _Point) -> None:
    radius = rng.uniform(24, 42)
    _blob(pen, rng, at, radius * 1.45, "#b9b53f")
    for ring in range(6):
        _blob(pen, rng, at, radius * (1 - ring / 6.5), ("#4a2f17", "#84592c")[ring % 2], 0.05)


def _blotch(pen: _Pen, rng: Random, at: _Point) -> None:
    radius = rng.uniform(55, 90)
    _blob(pen, rng, at, radius * 1.25, "#8fa878", 0.2)
    _blob(pen, rng, at, radius, "#3d3528", 0.25)


def _speck(pen: _Pen, rng: Random, at: _Point) -> None:
    radius = rng.uniform(7, 12)
    _blob(pen, rng, at, radius, "#3f2a18")
    _blob(pen, rng, at, radius * 0.62, "#c9c2ae")
    _blob(pen, rng, at, 1.6, "#111111")


def _pustule(pen: _Pen, rng: Random, at: _Point) -> None:
    radius = rng.uniform(5, 9)
    _blob(pen, rng, at, radius * 1.6, "#d6b93a", tall=1.3)
    _blob(pen, rng, at, radius, "#c0561a", tall=1.3)


def _scab(pen: _Pen, rng: Random, at: _Point) -> None:
    _blob(pen, rng, at, rng.uniform(14, 30), "#45452a", 0.35)


def _long_lesion(pen: _Pen, rng: Random, at: _Point) -> None:
    radius = rng.uniform(14, 20)
    _blob(pen, rng, at, radius * 1.3, "#7d7f5c", 0.04, tall=4.4)
    _blob(pen, rng, at, radius, "#c4ad7e", 0.04, tall=5)


_LESIONS: dict[str, tuple[Callable[[_Pen, Random, _Point], None], int]] = {
    "early blight": (_ringed_spot, 5),
    "late blight": (_blotch, 2),
    "septoria leaf spot": (_speck, 45),
    "rust": (_pustule, 50),
    "scab": (_scab, 12),
    "northern leaf blight": (_long_lesion, 4),
}


def leaf(crop: str, disease: str, rng: Random) -> Image.Image:
    """Return a picture of one leaf lying on soil, marked as simulated."""
    half, widest, lobes, depth, green = _SHAPES[crop]
    middle, base, length = SIZE / 2, SIZE - 130, SIZE - 210

    def edge(along: float, across: float) -> _Point:
        width = half * math.sin(math.pi * along**widest) ** 0.85 * (1 - depth * (along * lobes % 1))
        return middle + across * width, base - along * length

    steps = [step / 200 for step in range(200)]
    outline = Image.new("L", (SIZE, SIZE))
    ImageDraw.Draw(outline).polygon([edge(t, 1) for t in steps] + [edge(t, -1) for t in reversed(steps)], 255)
    ImageDraw.Draw(outline).line([(middle, base - 20), (middle, SIZE - 40)], 255, 12)

    blade = _mottled(green, 9, rng)
    pen = ImageDraw.Draw(blade)
    pen.line([(middle, SIZE), edge(0.97, 0)], "#a3c27a", 7)
    for side in (-1, 1):
        if crop == "maize":
            for share in (0.25, 0.5, 0.75):
                pen.line([edge(t, side * share) for t in steps], "#86ad5f", 2)
        else:
            for vein in range(1, 8):
                pen.line([edge(vein / 10 - 0.05, 0), edge(vein / 10 + 0.12, side * 0.85)], "#86ad5f", 3)
    if disease in _LESIONS:
        lesion, fewest = _LESIONS[disease]
        for _ in range(rng.randint(fewest, fewest * 3 // 2)):
            lesion(pen, rng, edge(rng.uniform(0.12, 0.85), rng.uniform(-0.8, 0.8)))

    angle, soil = rng.uniform(-40, 40), _mottled((104, 88, 70), 16, rng)
    soil.paste(blade.rotate(angle, Image.Resampling.BILINEAR), mask=outline.rotate(angle, Image.Resampling.BILINEAR))
    ImageDraw.Draw(soil).text((16, SIZE - 36), "Simulated: drawn by a program", "white", font_size=20)
    return soil.filter(ImageFilter.BoxBlur(0.6))


def _mottled(colour: tuple[int, int, int], spread: int, rng: Random) -> Image.Image:
    small = Image.new("RGB", (14, 14))
    small.putdata([tuple(part + shift for part in colour) for shift in rng.choices(range(-spread, spread), k=14 * 14)])
    return small.resize((SIZE, SIZE), Image.Resampling.BICUBIC)
