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
def leaves(data, count=None):
    """Each cut out of the white that it was photographed on."""
    cut = []
    for file in sorted((data / "coffee" / "leaf").iterdir())[:count]:
        leaf = Image.open(file).convert("RGB")
        rgb = np.asarray(leaf)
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


def _noise(seed, size):
    """From 0 to 1, of the photo's size, with features of `size` cells across and down."""
    cells = np.random.default_rng(seed).random(size[::-1], np.float32)
    return np.asarray(Image.fromarray(cells).resize(SIZE, Image.Resampling.BICUBIC))


def _tinted(shade, dark, light):
    return ImageOps.colorize(Image.fromarray((shade.clip(0, 1) * 255).astype(np.uint8)), dark, light)


def wood(data):
    grain = np.sin(np.arange(SIZE[1])[:, None] / 4 + 14 * _noise(1, (5, 9))) / 4
    return _tinted(0.25 + grain + _noise(2, (20, 240)) / 2, (85, 50, 25), (205, 160, 105))


def soil(data):
    return _tinted(sum(_noise(cells, (4 * cells, 3 * cells)) for cells in (6, 20, 60)) / 2 - 0.25, "#1e140c", "#96785a")


def ruler(data):
    """With a colour card."""
    image, colours = Image.new("RGB", SIZE, (190, 190, 195)), random.Random(0)
    draw = ImageDraw.Draw(image)
    draw.rectangle((20, 370, 620, 430), fill=(245, 225, 120), outline="black", width=2)
    for tick, x in enumerate(range(30, 615, 6)):
        draw.line((x, 370, x, 385 if tick % 10 else 400), fill="black")
        draw.text((x - 3, 405), "" if tick % 10 else str(tick // 10), fill="black", font_size=16)
    draw.rectangle((95, 25, 545, 125), fill="black")
    for place in range(18):
        x, y = 100 + place % 9 * 49, 30 + place // 9 * 47
        draw.rectangle((x, y, x + 44, y + 42), fill=tuple(colours.randrange(256) for _ in range(3)))
    return image


def field(data):
    """A real photo of other leaves, from PlantDoc."""
    return Image.open(data / "plantdoc/images/train/Tomato leaf late blight/image_0855.jpg").convert("RGB").resize(SIZE)


def form(data):
    image = Image.new("RGB", SIZE, (244, 242, 238))
    draw = ImageDraw.Draw(image)
    draw.text((130, 15), "LEAF SAMPLE RECORD", fill="black", font_size=36)
    for row, words in enumerate(["Farm", "Plot", "Variety", "Date", "Stage", "Symptoms", "Collector", "Remarks"]):
        draw.rectangle((25, 70 + 48 * row, 615, 118 + 48 * row), outline="black", width=2)
        draw.text((35, 82 + 48 * row), words, fill="black", font_size=22)
        draw.text((500, 82 + 48 * row), "yes / no", fill="black", font_size=22)
    return image


def hand(data):
    """A drawn one, over grass."""
    image = _tinted(_noise(3, (90, 25)), (20, 55, 15), (120, 165, 70))
    shape = Image.new("L", SIZE)
    draw = ImageDraw.Draw(shape)
    draw.ellipse((160, 150, 470, 450), fill=255)
    draw.rectangle((235, 400, 400, 480), fill=255)
    for x, y in ((60, 200), (190, 45), (290, 20), (390, 35), (490, 90)):
        draw.line((315, 320, x, y), fill=255, width=60)
        draw.circle((x, y), 30, fill=255)
    image.paste(_tinted(_noise(4, (14, 10)), (140, 90, 62), (190, 135, 100)), mask=shape)
    return image


TUNED_ON = (paper, mat, dish)
HELD_OUT = (wood, soil, ruler, field, form, hand)
"""These had no part in choosing the limits in `reviewer.photos`."""
