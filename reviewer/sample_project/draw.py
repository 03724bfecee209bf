"""Leaves drawn by the program: an outline for each crop, and lesions that differ by disease."""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFilter

SIZE = 900
_Point = tuple[float, float]

# Half the width, how far up the widest part is, lobes, depth of the lobes, colour.
_SHAPES = {
    "tomato": (215, 0.80, 7, 0.26, (62, 122, 54)),
    "potato": (240, 0.90, 1, 0.00, (54, 112, 58)),
    "apple": (205, 0.95, 34, 0.05, (74, 132, 52)),
    "maize": (115, 0.70, 3, 0.05, (96, 148, 58)),
}


class _Layer(NamedTuple):
    """One blob of a lesion. Its radius is `scale` times the lesion's, plus `pixels`."""

    scale: float
    colour: str
    roughness: float = 0.1
    elongation: float = 1
    pixels: float = 0


_RINGS = [_Layer(1 - ring / 6.5, ("#4a2f17", "#84592c")[ring % 2], 0.05) for ring in range(6)]
# The fewest lesions on a leaf, the range of their radius, and their layers from the bottom up.
_LESIONS = {
    "early blight": (5, (24, 42), [_Layer(1.45, "#b9b53f"), *_RINGS]),
    "late blight": (2, (55, 90), [_Layer(1.25, "#8fa878", 0.2), _Layer(1, "#3d3528", 0.25)]),
    "septoria leaf spot": (45, (7, 12), [_Layer(1, "#3f2a18"), _Layer(0.62, "#c9c2ae"), _Layer(0, "#111", pixels=1.6)]),
    "rust": (50, (5, 9), [_Layer(1.6, "#d6b93a", elongation=1.3), _Layer(1, "#c0561a", elongation=1.3)]),
    "scab": (12, (14, 30), [_Layer(1, "#45452a", 0.35)]),
    "northern leaf blight": (4, (14, 20), [_Layer(1.3, "#7d7f5c", 0.04, 4.4), _Layer(1, "#c4ad7e", 0.04, 5)]),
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
        fewest, radii, layers = _LESIONS[disease]
        for _ in range(rng.randint(fewest, fewest * 3 // 2)):
            centre, radius = edge(rng.uniform(0.12, 0.85), rng.uniform(-0.8, 0.8)), rng.uniform(*radii)
            for layer in layers:
                pen.polygon(list(_blob(centre, radius * layer.scale + layer.pixels, layer, rng)), layer.colour)

    angle, soil = rng.uniform(-40, 40), _mottled((104, 88, 70), 16, rng)
    soil.paste(blade.rotate(angle, Image.Resampling.BILINEAR), mask=outline.rotate(angle, Image.Resampling.BILINEAR))
    ImageDraw.Draw(soil).text((16, SIZE - 36), "Simulated: drawn by a program", "white", font_size=20)
    return soil.filter(ImageFilter.BoxBlur(0.6))


def _blob(centre: _Point, radius: float, layer: _Layer, rng: Random) -> Iterator[_Point]:
    for corner in range(20):
        reach, angle = radius * (1 + rng.uniform(-layer.roughness, layer.roughness)), corner * (math.tau / 20)
        yield centre[0] + reach * math.cos(angle), centre[1] + reach * layer.elongation * math.sin(angle)


def _mottled(colour: tuple[int, int, int], spread: int, rng: Random) -> Image.Image:
    small = Image.new("RGB", (14, 14))
    small.putdata([tuple(part + shift for part in colour) for shift in rng.choices(range(-spread, spread), k=14 * 14)])
    return small.resize((SIZE, SIZE), Image.Resampling.BICUBIC)
