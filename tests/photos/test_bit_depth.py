"""Photos of more than 8 bits a sample, each made from one 8-bit picture that it must look like again."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from reviewer.modelling import loader
from reviewer.photos import image_io

COLOUR = np.asarray(
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)).resize((128, 96)), float
)
GREY = COLOUR[..., 1]


def tiff(samples, bits, *, deflated=False):
    """Pillow writes neither 12-bit, unsigned 32-bit nor 48-bit TIFFs."""
    data = samples.astype(f"<u{4 if bits == 32 else 2}").tobytes()
    if bits == 12:
        data = np.packbits(samples.astype(int)[..., None] >> np.arange(11, -1, -1) & 1).tobytes()
    data = zlib.compress(data) if deflated else data
    bands = 3 if samples.ndim == 3 else 1
    tags = {256: 128, 257: 96, 258: bits, 259: 8 if deflated else 1, 262: min(bands, 2), 273: 8, 277: bands}
    entries = [struct.pack("<HHII", tag, 4, 1, value) for tag, value in (tags | {278: 96, 279: len(data)}).items()]
    return b"".join((b"II*\0", struct.pack("<I", 8 + len(data)), data, bytes([len(entries), 0]), *entries, bytes(4)))


def colour_png(samples):
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", 128, 96, 16, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)


def saved(samples, dtype, format="TIFF"):
    Image.fromarray(samples.astype(dtype)).save(data := io.BytesIO(), format)
    return data.getvalue()


def spoiled(samples, *values):
    samples.flat[: len(values)] = values
    return samples


DEEP = {
    "float to 1.tif": (GREY, saved(GREY / 255, "f4")),
    "float to 255.tif": (GREY, saved(GREY, "f4")),
    "float to 65535.tif": (GREY, saved(GREY * 257, "f4")),
    "float with gaps.tif": (GREY, saved(spoiled(GREY / 255, np.nan, np.inf, -9999), "f4")),
    "signed 32.tif": (GREY, saved(GREY * (2**31 // 256), "i4")),
    "unsigned 32.tif": (GREY, tiff(GREY * 2**24, 32)),
    "16 in 32.tif": (GREY, saved(GREY * 257, "i4")),
    "packed 12.tif": (GREY, tiff(GREY * 16, 12)),
    "12 in 16.tif": (GREY, saved(GREY * 16, "<u2")),
    "big-endian.tif": (GREY, saved(GREY * 16, ">u2")),
    "stuck pixel.tif": (GREY, saved(spoiled(GREY * 16, 65535), "<u2")),
    "colour 12.tif": (COLOUR, tiff(COLOUR * 16, 16)),
    "colour deflated.tif": (COLOUR, tiff(COLOUR * 4, 16, deflated=True)),
    **{f"grey {bits}.png": (GREY, saved(GREY * 2 ** (bits - 8), "<u2", "PNG")) for bits in (10, 12, 14, 16)},
    **{f"colour {bits}.png": (COLOUR, colour_png(COLOUR * 2 ** (bits - 8))) for bits in (10, 12, 14, 16)},
}


def difference(image, expected):
    return np.abs(np.atleast_3d(expected) - np.asarray(image.convert("RGB"))).mean()


@pytest.mark.parametrize("name", DEEP)
def test_a_deep_photo_looks_right_to_people_and_to_models(tmp_path, name):
    expected, data = DEEP[name]
    (tmp_path / name).write_bytes(data)
    assert difference(loader.read(tmp_path / name, 224), expected) < 1.5
    for longest in (None, 1600):
        assert difference(Image.open(io.BytesIO(image_io.render(data, longest).data)), expected) < 3


def test_deep_photos_are_exported_as_they_look(job, tmp_path):
    for name, (_, data) in DEEP.items():
        (job.folder / name).write_bytes(data)
    job.source("council", "image,split,disease\n" + "".join(f"{name},train,rust\n" for name in DEEP))
    job.project.export(tmp_path / "out", format="imagefolder", include="all")
    for id, name in job.paths().items():
        assert difference(Image.open(tmp_path / "out" / "train" / f"{id:07d}.png"), DEEP[name][0]) < 1.5, name


def test_a_float_tiff_is_found_to_be_a_copy_of_its_8_bit_picture(job):
    (job.folder / "deep.tif").write_bytes(DEEP["float to 1.tif"][1])
    (job.folder / "plain.png").write_bytes(saved(GREY, "u1", "PNG"))
    job.project.import_labels(job.folder)
    job.project.check()
    assert sorted(job.project.copies().image) == ["deep.tif", "plain.png"]


@pytest.mark.parametrize(("white", "fill", "dtype"), [(1, 3.4e38, "f4"), (4095, 65535, "<u2")])
def test_a_border_of_missing_data_does_not_blacken_the_rest(white, fill, dtype):
    samples = GREY * white / 255
    samples[:10] = fill
    shown = Image.open(io.BytesIO(image_io.render(saved(samples, dtype)).data))
    assert difference(shown.crop((0, 10, 128, 96)), GREY[10:]) < 2
