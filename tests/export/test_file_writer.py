"""What an export does to photos and to cells."""

import hashlib
import io
import os
import shutil

import pytest
from PIL import ExifTags, Image, PngImagePlugin

from reviewer import ReviewerError
from tests.export.folders import contents
from tests.support import UPRIGHT, corners, read_csv, save_turned


def located(path, **options):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (9.0, 1.0, 30.5), 27: "SECRET"})
    exif[0x0112] = options.pop("orientation", 1)
    Image.effect_noise((64, 48), 60).convert("RGB").save(path, **{"exif": exif, **options})


XMP = b'<x:xmpmeta><rdf:Description exif:GPSLatitude="SECRET"/></x:xmpmeta>'


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("exif.jpg", {}),
        ("progressive.jpg", {"progressive": True, "restart_marker_rows": 1}),
        ("xmp.jpg", {"exif": b"", "xmp": XMP}),
        ("two pictures.jpg", {"format": "MPO", "save_all": True, "append_images": [Image.new("RGB", (8, 8))]}),
        ("exif.png", {}),
        ("xmp.webp", {"exif": b"", "xmp": XMP}),
    ],
)
def test_a_position_is_removed_and_no_pixel_changes(job, tmp_path, name, options):
    located(job.folder / name, **options)
    assert b"SECRET" in (job.folder / name).read_bytes()
    job.source("council", f"image,split,disease\n{name},train,rust")
    job.project.export(tmp_path / "out", format="imagefolder", include="all", link=True)
    [file] = (tmp_path / "out" / "train").glob("0*")
    assert b"SECRET" not in file.read_bytes()
    assert (dict(Image.open(file).getexif()), Image.open(file).tobytes()) == (
        {},
        Image.open(job.folder / name).tobytes(),
    )
    assert b"SECRET" in (job.folder / name).read_bytes()


def test_a_position_is_removed_from_where_no_reader_looks(job, tmp_path):
    plain = job.photo("plain.jpg").read_bytes()
    located(job.folder / "located.jpg")
    exif = Image.open(job.folder / "located.jpg").info["exif"]
    empty = Image.Exif()
    empty[0x0112] = 1
    blocks = b"".join(b"\xff\xe1" + (len(block) + 2).to_bytes(2) + block for block in (empty.tobytes(), exif))
    (job.folder / "second block.jpg").write_bytes(plain[:2] + blocks + plain[2:])
    (job.folder / "video.jpg").write_bytes(plain + b"\0\0\0\x18ftypmp42\xa9xyz+09.01+038.06/SECRET")
    (job.folder / "appended.jpg").write_bytes(plain + (job.folder / "located.jpg").read_bytes())
    text = PngImagePlugin.PngInfo()
    text.add_text("Raw profile type APP1", f"\nAPP1\n{len(exif)}\n{exif.hex()}")
    Image.new("RGB", (8, 8)).save(job.folder / "magick.png", pnginfo=text)
    job.source("council", "image,disease\nsecond block.jpg,rust\nvideo.jpg,rust\nappended.jpg,rust\nmagick.png,rust")
    assert job.project.export(tmp_path / "out", format="imagefolder", include="all").photos == 4
    assert not any(
        b"SECRET" in data or b"SECRET".hex().encode() in data for data in contents(tmp_path / "out").values()
    )


def test_embedded_photos_are_upright_and_carry_no_position(job, tmp_path):
    import pyarrow.parquet as pq

    save_turned(job.folder / "turned.jpg", 6)
    located(job.folder / "located.jpg", orientation=8, xmp=XMP)
    job.source("council", "image,split,disease\nturned.jpg,train,rust\nlocated.jpg,train,rust")
    job.project.export(tmp_path / "out", format="parquet", include="all")
    turned, other = (image["bytes"] for image in pq.read_table(tmp_path / "out" / "data")["image"].to_pylist())
    assert corners(Image.open(io.BytesIO(turned))) == UPRIGHT
    assert (b"SECRET" in other, Image.open(io.BytesIO(other)).size) == (False, (48, 64))


@pytest.mark.parametrize("link", [False, True])
def test_a_photo_that_needs_no_change_is_copied_or_linked(reviewed, tmp_path, link):
    reviewed.project.export(tmp_path / "out", format="imagefolder", link=link)
    [file] = (tmp_path / "out" / "train").glob("*.jpg")
    assert file.read_bytes() == (reviewed.folder / "a.jpg").read_bytes()
    assert file.samefile(reviewed.folder / "a.jpg") == link


def test_a_changed_photo_is_named_and_stays_out_until_it_is_accepted(reviewed, tmp_path):
    project = reviewed.project
    project.export(tmp_path / "1", format="imagefolder")
    shutil.copy(reviewed.photo("other.jpg"), reviewed.folder / "a.jpg")
    os.utime(reviewed.folder / "c.jpg", (0, 0))
    for format in ("csv", "imagefolder"):
        made = project.export(tmp_path / format, format=format)
        assert made.splits == {"test": 1}
        assert "have changed since they were labelled: a.jpg." in str(made)
    project.check(accept_changed=True)
    project.export(tmp_path / "2", format="csv")
    assert (
        read_csv(tmp_path / "2" / "labels.csv")[0]["sha256"]
        == hashlib.sha256((reviewed.folder / "a.jpg").read_bytes()).hexdigest()
    )
    (reviewed.folder / "c.jpg").unlink()
    with pytest.raises(ReviewerError, match=r"a\.jpg is changed; .*c\.jpg is missing"):
        project.remake(1, tmp_path / "again")
    assert not (tmp_path / "again").exists()


def test_a_change_that_keeps_size_and_time_still_stops_the_export(reviewed, tmp_path):
    reviewed.project.check()
    file = reviewed.folder / "a.jpg"
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"JFIF\0\1\1", b"JFIF\0\1\2"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(ReviewerError, match=r"a\.jpg: it has changed since it was checked.*accept_changed=True"):
        reviewed.project.export(tmp_path / "out", format="parquet")
    reviewed.project.check(accept_changed=True)
    assert reviewed.project.export(tmp_path / "out", format="parquet").photos == 2


@pytest.mark.parametrize("format", ["csv", "llava", "leafbench"])
def test_no_cell_of_any_table_runs_as_a_formula(job, tmp_path, format):
    job.source("council", "image,split,crop,disease\n=a.jpg,=test,@maize,+rust\n-b.jpg,test,maize,-smut")
    job.decide("=a.jpg", "=Ann")
    job.reject("-b.jpg")
    job.project.export(tmp_path / "out", format=format)
    cells = [cell for file in (tmp_path / "out").glob("*.csv") for row in read_csv(file) for cell in row.values()]
    assert any("+rust" in cell for cell in cells)
    assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == []
