"""Simulated lab photos: different real coffee leaves, each laid on one drawn background."""

import random
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageOps

SIZE = (640, 480)


def paper(data):
    return Image.new("RGB", SIZE, (238, 236, 228))


def mat(data):
    image = Image.new("RGB", SIZE, (25, 95, 70))
    for x in range(10, SIZE[0], 45):
        image.paste((215, 220, 200), (x, 0, x + 2, SIZE[1]))
    for y in range(20, SIZE[1], 45):
        image.paste((215, 220, 200), (0, y, SIZE[0], y + 2))
    return image


def dish(data):
    image = Image.new("RGB", SIZE, (35, 35, 40))
    ImageDraw.Draw(image).circle((320, 240), 215, fill=(228, 230, 232), outline=(130, 135, 140), width=8)
    return image


@cache
def leaves(data):
    """Each cut out of the white that it was photographed on."""
    cut = []
    for file in sorted((data / "coffee" / "leaf").iterdir()):
        leaf = Image.open(file).convert("RGB")
        rgb = np.asarray(leaf, int)
        is_leaf = (np.ptp(rgb, axis=2) > 0.25 * rgb.max(axis=2)) | (rgb.max(axis=2) < 95)
        leaf.putalpha(Image.fromarray(is_leaf))
        cut.append(leaf)
    return cut


def laid_on(background, leaf, seed, *, length=0.55, shake=5):
    """The leaf is `length` of the photo's width. The camera moves by up to `shake` pixels: 0 is a tripod."""
    draw = random.Random(seed)
    width = round(length * background.width)
    leaf = leaf.resize((width, width // 2)).rotate(draw.uniform(-12, 12), Image.Resampling.BILINEAR, expand=True)
    photo = background.copy()
    corner = [(whole - part) // 2 + draw.randint(-10, 10) for whole, part in zip(photo.size, leaf.size, strict=True)]
    photo.paste(leaf, corner, leaf)
    x, y = draw.randint(0, shake), draw.randint(0, shake)
    return ImageOps.crop(photo, (x, y, shake - x, shake - y))
