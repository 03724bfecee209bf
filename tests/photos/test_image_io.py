import io
import struct

import pillow_heif
import pytest
from PIL import Image, ImageOps

from reviewer.photos import image_io
from tests.support import UPRIGHT, corners, save_turned


def shown(file, longest=None):
    rendition = image_io.render(file.read_bytes(), longest)
    return Image.open(io.BytesIO(rendition.data)), rendition.size


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_given_out_upright_at_any_size(tmp_path, orientation, suffix):
    save_turned(file := tmp_path / f"a.{suffix}", orientation)
    for longest, size in ((None, (120, 80)), (60, (60, 40))):
        image, original = shown(file, longest)
        assert (corners(image), image.size, original) == (UPRIGHT, size, (120, 80))
        assert image.getexif().get(0x0112, 1) == 1


@pytest.mark.parametrize(
    ("mode", "colour", "format", "expected"),
    [
        ("CMYK", (255, 0, 255, 0), "JPEG", (0, 255, 0)),
        ("RGBA", (0, 0, 0, 0), "PNG", (255, 255, 255)),
        ("L", 100, "JPEG", (100, 100, 100)),
        ("I;16", 100 * 257, "PNG", (100, 100, 100)),
    ],
)
def test_other_kinds_of_photo_keep_their_colours_whatever_their_name(tmp_path, mode, colour, format, expected):
    Image.new(mode, (16, 16), colour).save(file := tmp_path / "a.jpg", format)
    assert shown(file)[0].convert("RGB").getpixel((8, 8)) == pytest.approx(expected, abs=3)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_broken_photos_are_listed_and_leave_the_queue_until_mended(job):
    Image.effect_noise((200, 200), 50).save(job.folder / "cut.jpg")
    whole = (job.folder / "cut.jpg").read_bytes()
    (job.folder / "cut.jpg").write_bytes(whole[:3000])
    (job.folder / "page.jpg").write_text("<html>Not found</html>")
    Image.new("1", (12_000, 11_000)).save(job.folder / "vast.png")
    job.photo("good.jpg")
    assert job.project.import_labels(job.folder).photos == 4
    job.project.check()
    reasons = dict(job.project.problems()[["value", "reason"]].to_numpy())
    assert "damaged" in reasons["cut.jpg"]
    assert "not a JPEG" in reasons["page.jpg"]
    assert "120 megapixels" in reasons["vast.png"]
    assert job.queue() == ["good.jpg"]
    (job.folder / "cut.jpg").write_bytes(whole)
    job.project.check()
    assert sorted(job.queue()) == ["cut.jpg", "good.jpg"]


def test_the_cameras_date_is_shown_unless_a_table_gives_one(job):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2024:05:17 09:30:00"
    Image.new("RGB", (8, 8)).save(job.folder / "a.jpg", exif=exif)
    job.project.import_labels(job.folder)
    job.project.check()
    assert job.card("a.jpg").context == {"date": "2024-05-17"}
    job.source("dates", "image,date\na.jpg,June 2024")
    assert job.card("a.jpg").context == {"date": "June 2024"}


def test_a_malformed_exif_tag_does_not_stop_a_photo_being_turned(tmp_path):
    entries = struct.pack(">HHIHH", 0x0112, 3, 1, 6, 0) + struct.pack(">HHI4s", 0x0128, 2, 4, b"bad\0")
    exif = b"Exif\0\0MM\0*" + struct.pack(">IH", 8, 2) + entries + bytes(4)
    Image.new("RGB", (20, 10)).save(file := tmp_path / "a.jpg", exif=exif)
    with pytest.raises((struct.error, TypeError)):
        ImageOps.exif_transpose(Image.open(file))
    assert shown(file)[0].size == (10, 20)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["HEIC", "MPO", "CMYK"])
def test_phone_and_print_formats_are_upright_whatever_their_name(job, kind, orientation):
    save_turned(file := job.folder / "a.jpg", orientation)
    image = Image.open(io.BytesIO(file.read_bytes()))
    exif = image.getexif()
    exif.get_ifd(0x8825)[1] = "N"  # GPS
    if kind == "HEIC":
        pillow_heif.from_bytes("RGB", image.size, image.tobytes()).save(file, exif=exif.tobytes())
    elif kind == "MPO":
        image.save(file, "MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))], exif=exif)
    else:
        image.convert("CMYK").save(file, exif=exif)
    for longest, size in ((None, (120, 80)), (60, (60, 40))):
        upright, original = shown(file, longest)
        assert (corners(upright), upright.size, original) == (UPRIGHT, size, (120, 80))
        assert (upright.format, upright.mode, upright.getexif().get(0x0112, 1)) == ("JPEG", "RGB", 1)
