"""Manifests, cards, making an export again, and what happens to photos."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import zipfile

import pytest
from huggingface_hub import DatasetCard
from PIL import ExifTags, Image, PngImagePlugin

from reviewer import ReviewerError
from reviewer.export.formats import FORMATS
from tests.support import UPRIGHT, corners, read_csv, save_turned


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_is_made_again_byte_for_byte_after_decisions_renamings_and_a_move(varied, tmp_path, format):
    save_turned(varied.folder / "turned.jpg", 6)
    varied.source("council", "image,crop,disease\nturned.jpg,maize,rust")
    varied.decide("turned.jpg")
    first = varied.project.export(tmp_path / "first", format=format)
    assert varied.project.export(tmp_path / "twice", format=format).number == first.number
    varied.decide("a.jpg", "Ann", disease="target spot")
    varied.reject("c.jpg", reviewer="Ann")
    varied.project.rename_name("tomato", "love apple")
    varied.project.set_licence("photos", "CC0-1.0")
    assert varied.project.export(tmp_path / "later", format=format).number == first.number + 1
    varied.project.relocate(varied.folder.rename(tmp_path / "moved"))
    id = json.loads((tmp_path / "first" / "manifest.json").read_text())["id"]
    assert "the same as the first time" in str(varied.project.remake(id, tmp_path / "again"))
    assert contents(tmp_path / "first") == contents(tmp_path / "twice") == contents(tmp_path / "again")
    assert contents(tmp_path / "later") != contents(tmp_path / "first")
    listed = subprocess.run(
        ["sha256sum", "-c", "checksums.txt"], cwd=tmp_path / "again", capture_output=True, check=True
    )
    assert listed.stdout.count(b": OK\n") == len(contents(tmp_path / "again")) - 1
    assert [name for name, data in contents(tmp_path / "first").items() if bytes(tmp_path) in data] == []


def test_the_manifest_counts_by_split_and_class(job, tmp_path):
    job.source(
        "council",
        "image,split,crop,disease\n" + "".join(f"{n}.jpg,{'train' if n else 'test'},maize,rust\n" for n in range(23)),
    )
    job.decide("1.jpg", disease="smut")
    job.reject("2.jpg")
    told = str(job.project.export(tmp_path / "out", format="csv", include="all"))
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_text())
    assert manifest["classes"] == [
        {"crop": "maize", "problem": "rust", "photos": {"test": 1, "train": 20}, "thin": False},
        {"crop": "maize", "problem": "smut", "photos": {"train": 1}, "thin": True},
    ]
    assert [manifest[key] for key in ("photos", "settled", "corrected", "left_out")] == [22, 1, 1, {"rejected": 1}]
    assert "under 20 training photos: maize, smut." in told


def test_only_what_changed_is_exported_and_what_went_is_listed(reviewed, tmp_path):
    project = reviewed.project
    with pytest.raises(ReviewerError, match="no earlier export"):
        project.export(tmp_path / "out", format="csv", include="changed")
    project.export(tmp_path / "1", format="csv", include="all")
    reviewed.decide("d.jpg", caption=None)
    with pytest.raises(ReviewerError, match="Nothing has changed since export 1"):
        project.export(tmp_path / "out", format="csv", include="changed")
    reviewed.decide("a.jpg", disease="target spot")
    reviewed.decide("b.jpg")
    reviewed.reject("c.jpg")
    assert "Since export 1: 1 new, 1 changed, 1 removed." in str(
        project.export(tmp_path / "2", format="csv", include="changed")
    )
    assert [row["image"] for row in read_csv(tmp_path / "2" / "labels.csv")] == ["a.jpg", "b.jpg"]
    assert read_csv(tmp_path / "2" / "removed.csv") == [
        {"image": "c.jpg", "root": "photos", "reason": "rejected: symptoms unclear"}
    ]
    project.rename_name("apple", "malus")
    assert project.export(tmp_path / "3", format="csv", include="changed").photos == 1
    assert project.export(tmp_path / "4", format="llava", include="changed", since=1).photos == 3
    assert project.exports()["photos"].tolist() == [3, 2, 1, 3]


@pytest.mark.parametrize("format", [name for name in FORMATS if not FORMATS[name].needs])
def test_a_change_that_only_takes_photos_away_is_an_export_too(reviewed, tmp_path, format):
    key = reviewed.decide("d.jpg")
    reviewed.project.export(tmp_path / "1", format="csv")
    reviewed.undo(key)
    assert reviewed.project.export(tmp_path / "2", format=format, include="changed").photos == 0
    assert [row["reason"] for row in read_csv(tmp_path / "2" / "removed.csv")] == ["no longer settled"]


def test_the_card_carries_stated_and_found_licences_as_text(job, tmp_path):
    (job.folder / "LICENSE-gpt.txt").write_text("Terms of the captions\n\n```\n<script>\n")
    (job.folder / "README.md").write_text("---\ntags:\n- leaves\nlicense: cc-by-4.0\n---\n")
    job.source("council", "image,crop,disease\na.jpg,maize,<b>rust|[x](y)")
    job.source("gpt", "image,caption\na.jpg,Pustules.")
    job.project.set_licence("Council", "CC-BY-NC-4.0, by *the lab*")
    with pytest.raises(ReviewerError, match="Choose from: photos, gpt, council"):
        job.project.set_licence("vendor", "MIT")
    job.project.export(tmp_path / "out", format="parquet", include="all")
    card = DatasetCard.load(tmp_path / "out" / "README.md")
    assert card.data.license == "other"
    for line in (
        "| photos | photos | cc-by-4.0 | README.md |",
        "| gpt | labels | Terms of the captions | LICENSE-gpt.txt |",
        r"| council | labels | CC-BY-NC-4.0, by \*the lab\* |  |",
        "    <script>",
        r"| maize | \<b\>rust\|\[x\](y) | 1 |",
    ):
        assert line in card.text.splitlines()


def test_a_zips_licence_is_kept_and_a_missing_one_is_pointed_out(job, tmp_path):
    with zipfile.ZipFile(tmp_path / "leaves.zip", "w") as archive:
        archive.write(job.photo("a.jpg"), "leaves/Maize,Rust/a.jpg")
        archive.writestr("LICENSE", "MIT License")
    job.project.import_labels(tmp_path / "leaves.zip")
    assert job.project.licences()["licence"].tolist() == ["MIT License"]
    job.source("council", "image,disease\nb.jpg,rust")
    assert "No licence is known for photos; council." in str(
        job.project.export(tmp_path / "out", format="csv", include="all")
    )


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
    blocks = b"".join(b"\xff\xe1" + (len(its) + 2).to_bytes(2) + its for its in (empty.tobytes(), exif))
    (job.folder / "second block.jpg").write_bytes(plain[:2] + blocks + plain[2:])
    (job.folder / "video.jpg").write_bytes(plain + b"\0\0\0\x18ftypmp42\xa9xyz+09.01+038.06/SECRET")
    (job.folder / "appended.jpg").write_bytes(plain + (job.folder / "located.jpg").read_bytes())
    text = PngImagePlugin.PngInfo()
    text.add_text("Raw profile type APP1", f"\nAPP1\n{len(exif)}\n{exif.hex()}")
    Image.new("RGB", (8, 8)).save(job.folder / "magick.png", pnginfo=text)
    job.source("council", "image,disease\nsecond block.jpg,rust\nvideo.jpg,rust\nappended.jpg,rust\nmagick.png,rust")
    assert job.project.export(tmp_path / "out", format="imagefolder", include="all").photos == 4
    assert not any(b"SECRET" in its or b"SECRET".hex().encode() in its for its in contents(tmp_path / "out").values())


def test_embedded_photos_are_upright_and_carry_no_position(job, tmp_path):
    import pyarrow.parquet as pq

    save_turned(job.folder / "turned.jpg", 6)
    located(job.folder / "located.jpg", orientation=8, xmp=XMP)
    job.source("council", "image,split,disease\nturned.jpg,train,rust\nlocated.jpg,train,rust")
    job.project.export(tmp_path / "out", format="parquet", include="all")
    turned, other = (its["bytes"] for its in pq.read_table(tmp_path / "out" / "data")["image"].to_pylist())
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
    with pytest.raises(ReviewerError, match=r"a\.jpg: it has changed since it was checked.*--accept-changed"):
        reviewed.project.export(tmp_path / "out", format="parquet")
    reviewed.project.check(accept_changed=True)
    assert reviewed.project.export(tmp_path / "out", format="parquet").photos == 2


def test_overwriting_replaces_an_export_and_nothing_else(reviewed, tmp_path):
    project, out = reviewed.project, tmp_path / "out"
    project.export(out, format="imagefolder")
    project.export(out, format="llava", overwrite=True)
    assert not (out / "train").exists()
    (out / "images" / "model.bin").write_text("weights")
    before = contents(out)
    with pytest.raises(ReviewerError, match=r"model\.bin, which no export wrote"):
        project.export(out, format="csv", overwrite=True)
    assert contents(out) == before
    (out / "images" / "model.bin").unlink()
    project.import_labels(out / "train.json")
    for folder in (out, reviewed.folder, project.folder, tmp_path):
        with pytest.raises(ReviewerError, match="holds this project or photos that it uses"):
            project.export(folder, format="csv", overwrite=True)


@pytest.mark.parametrize("format", ["csv", "llava", "leafbench"])
def test_no_cell_of_any_table_runs_as_a_formula(job, tmp_path, format):
    job.source("council", "image,split,crop,disease\n=a.jpg,=test,@maize,+rust\n-b.jpg,test,maize,-smut")
    job.decide("=a.jpg", "=Ann")
    job.reject("-b.jpg")
    job.project.export(tmp_path / "out", format=format)
    cells = [cell for file in (tmp_path / "out").glob("*.csv") for row in read_csv(file) for cell in row.values()]
    assert any("+rust" in cell for cell in cells)
    assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == []
