"""Exports are made again byte for byte, whatever has changed in the project or in the code."""

import json
import shutil
import subprocess
import sys
import zlib

import pytest

import reviewer
from reviewer import ReviewerError
from reviewer.export import stored_rows
from reviewer.export.formats import FORMATS
from reviewer_db.queries import exports
from reviewer_db.records import Label
from tests.export.folders import contents
from tests.export.released import make
from tests.support import REPOSITORY, save_turned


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


def test_the_releases_export_in_every_format_is_made_again_byte_for_byte(tmp_path):
    with reviewer.open(make.unpack(tmp_path / "project")) as project:
        assert set(project.exports()["format"]) == set(make.FORMATS)
        for number, recorded in make.recorded_checksums().items():
            assert (number, make.checksums(project.remake(number, tmp_path / number).folder)) == (number, recorded)


def test_nothing_has_changed_since_the_releases_export(tmp_path):
    refused = pytest.raises(ReviewerError, match="Nothing has changed since export 12")
    with reviewer.open(make.unpack(tmp_path / "project")) as project, refused:
        project.export(tmp_path / "out", format="csv", include="changed")


def stored_part(job, tmp_path):
    """Return the header and the lists of a new export's one part."""
    job.project.export(tmp_path / "out", format="csv")
    with job.store.read() as conn:
        [stored] = exports.parts(conn, job.project.exports()["id"][0])
    header, _, lists = stored.partition(b"\n")
    return json.loads(header), json.loads(zlib.decompress(lists))


def unpacked(header, lists):
    return stored_rows.unpack(json.dumps(header).encode() + b"\n" + zlib.compress(json.dumps(lists).encode()))


def test_rows_are_read_by_the_names_in_their_header(reviewed, tmp_path):
    header, lists = stored_part(reviewed, tmp_path)
    header["fields"]["label"] = ["disease", "crop"]
    lists[0][0][header["fields"]["item"].index("label")] = ["rust", "teff"]
    del lists[0][1:]
    header["fields"]["item"].reverse()
    lists[0][0].reverse()
    [item] = unpacked(header, lists).items
    assert (item.image, item.label) == ("a.jpg", Label(crop="teff", disease="rust"))


def test_rows_of_a_later_version_are_refused(reviewed, tmp_path):
    header, lists = stored_part(reviewed, tmp_path)
    with pytest.raises(ReviewerError, match="later version"):
        unpacked(header | {"version": header["version"] + 1}, lists)


REMAKE_AND_EXPORT = """
import sys, reviewer
from reviewer_db.records import Label
with reviewer.open(sys.argv[1]) as project:
    for number, format, include in project.exports()[["number", "format", "include"]].to_numpy():
        project.remake(number, f"{sys.argv[2]}/remade-{number}")
        if include != "changed":
            project.export(f"{sys.argv[2]}/new-{number}", format=format, include=include)
    try:
        project.export(f"{sys.argv[2]}/changes", format="csv", include="changed", since=12)
    except reviewer.ReviewerError as error:
        print(error)
print(*Label._fields)
"""


@pytest.mark.slow
def test_a_new_field_of_a_label_or_a_row_changes_no_bytes_and_no_id(tmp_path):
    source = tmp_path / "source"
    for package in ("reviewer", "db/reviewer_db", "models/reviewer_models"):
        shutil.copytree(REPOSITORY / package, source / package.rpartition("/")[2])

    def outputs(name):
        command = [sys.executable, "-c", REMAKE_AND_EXPORT, make.unpack(tmp_path / f"{name} project"), tmp_path / name]
        done = subprocess.run(command, cwd=source, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "Nothing has changed" in done.stdout
        return " disease host pest " in done.stdout, contents(tmp_path / name)

    has_field, before = outputs("before")
    for file, next_field in (("reviewer_db/records.py", "    pest: "), ("reviewer/export/rows.py", "    composed: ")):
        code = (source / file).read_text(encoding="utf-8")
        (source / file).write_text(code.replace(next_field, f"    host: str | None = None\n{next_field}", 1), "utf-8")
    assert (has_field, outputs("after")) == (False, (True, before))
