"""Symbolic links in a photo folder."""

import shutil

import pytest

from tests.support import Job


@pytest.fixture
def elsewhere(project, tmp_path):
    return Job(project, tmp_path / "elsewhere")


def card(job, tmp_path):
    job.source("council", "image,disease\na.jpg,rust")
    return (job.project.export(tmp_path / "out", format="csv", include="all").folder / "README.md").read_text()


def test_links_that_lead_out_are_followed_and_their_targets_named(job, elsewhere):
    (job.folder / "Maize,Rust").symlink_to(elsewhere.photo("rust/a.jpg").parent)
    (job.folder / "b.jpg").symlink_to(elsewhere.photo("private/b.jpg"))
    (job.folder / "model.csv").symlink_to(elsewhere.table("table.csv", "image,disease\nb.jpg,rust"))
    (job.folder / "c.jpg").symlink_to(job.photo("own/c.jpg"))
    for dry in (True, False):
        imported = job.project.import_labels(job.folder, dry_run=dry)
        assert imported.photos == 4
        assert f"Photos are read from: {elsewhere.folder}/private/; {elsewhere.folder}/rust/\n" in f"{imported}\n"
        assert f"model.csv is read from: {elsewhere.folder}/table.csv" in str(imported)


def test_a_link_is_named_when_a_row_gives_only_the_photos_name(job, elsewhere):
    (job.folder / "field").symlink_to(elsewhere.photo("a.jpg").parent)
    assert str(elsewhere.folder) in str(job.project.import_labels(job.table("t.csv", "image,disease\na.jpg,rust")))


def test_a_link_to_a_folder_above_is_listed_and_not_followed(job, elsewhere):
    elsewhere.photo("passport.jpg")
    job.photo("a.jpg")
    (job.folder / "more").symlink_to("..")
    imported = job.project.import_labels(job.folder)
    assert list(job.paths().values()) == ["a.jpg"]
    assert "which holds the imported folder" in imported.left_out[0].reason


@pytest.mark.parametrize("link", ["LICENSE", "COPYING.txt", "LICENSE-council", "README.md"])
@pytest.mark.parametrize("target", ["id_rsa", "license.key", "photos/.env"])
def test_a_linked_licence_does_not_quote_any_other_file(job, tmp_path, link, target):
    (tmp_path / target).write_text("---\nlicense: SECRET\n---\n")
    (job.folder / link).symlink_to(tmp_path / target)
    assert "SECRET" not in card(job, tmp_path)


@pytest.mark.parametrize("target", ["LICENSE.txt", "LICENSES/MIT.txt", "photos/docs/LICENSE-MIT"])
def test_a_link_to_a_licence_is_quoted(job, tmp_path, target):
    (tmp_path / target).parent.mkdir(exist_ok=True)
    (tmp_path / target).write_text("Free for all farmers")
    (job.folder / "LICENSE").symlink_to(tmp_path / target)
    assert "Free for all farmers" in card(job, tmp_path)


@pytest.mark.parametrize("shared_blobs", [False, True])
@pytest.mark.parametrize(("name", "text"), [("LICENSE", "cc-by-4.0"), ("README.md", "---\nlicense: cc-by-4.0\n---\n")])
def test_the_hubs_cache_needs_no_word_about_links(job, tmp_path, name, text, shared_blobs):
    repository = tmp_path / "hub/datasets--lab--beans"
    snapshot = repository / "snapshots" / ("a" * 40)
    for folder in (snapshot, repository / "blobs", tmp_path / "hub/blobs/ab"):
        folder.mkdir(parents=True)
    files = (job.photo("a.jpg"), job.table(name, text), job.table("metadata.csv", "file_name,disease\na.jpg,rust"))
    for number, file in enumerate(files):
        blob = shutil.move(file, repository / "blobs" / str(number))
        if shared_blobs:
            blob.symlink_to(shutil.move(blob, tmp_path / "hub/blobs/ab" / str(number)))
        (snapshot / file.name).symlink_to(f"../../blobs/{number}")
    imported = job.project.import_labels(snapshot)
    assert (imported.photos, "Links" in str(imported)) == (1, False)
    assert set(job.project.licences().licence) == {"cc-by-4.0"}
