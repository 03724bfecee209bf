"""The Data page in a browser: seeing an import first, uploading, and taking an import back."""

import pytest
from playwright.sync_api import expect

from reviewer.services import uploads
from tests.ui.answers import open_whole
from tests.ui.delays import Delay, intercept, lose_reply, until
from tests.ui.test_accessible import SCREENS, is_sound


def data_page(app, **options):
    screen = app(**options)
    screen.go("Data")
    expect(screen.page.locator("#contents h2")).to_be_visible()
    return screen, screen.page


def import_button(page):
    return page.get_by_role("button", name="Import", exact=True)


def upload(screen, name, content):
    with screen.page.expect_file_chooser() as chooser:
        screen.button("Upload a file").click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})


def labels(job, source):
    return job.project.labels(source)[["crop", "disease"]].to_numpy().tolist()


def test_columns_and_codes_are_mapped_and_nothing_is_imported_with_settings_that_were_not_previewed(job, app):
    job.photo("7.jpg")
    screen, page = data_page(app)
    shown = screen.preview(job.table("survey.csv", "leaf,finding,plot\n7,2,north"))
    expect(shown).to_contain_text("has no column of photo paths")
    page.get_by_label("Read leaf as").select_option("image")
    page.get_by_label("Read finding as").select_option("disease")
    screen.button("Preview again").click()
    page.get_by_label("Meaning of 2").fill("Leaf rust")
    expect(import_button(page)).to_have_count(0)
    screen.press("Enter")
    expect(import_button(page)).to_be_visible()
    shown.get_by_text("Settings").last.click()
    page.get_by_label("Crop", exact=True).fill("teff")
    expect(import_button(page)).to_have_count(0)
    screen.button("Preview again").click()
    expect(shown.locator(".classes li")).to_have_text(["teff, leaf rust 1 new"])
    expect(shown.locator(".classes img")).to_have_js_property("complete", True)
    assert not job.project.folder.exists()
    import_button(page).dblclick()
    expect(page.locator("#imported")).to_contain_text("Imported 1 label")
    assert (list(job.project.status()["sources"]), labels(job, "survey")) == (["survey"], [["teff", "leaf rust"]])
    expect(page.locator("#checked")).to_contain_text("Checked the photos")


def test_the_next_file_starts_afresh(job, app):
    job.usual()
    screen, page = data_page(app)
    shown = screen.preview(job.table("one.csv", "image,crop,disease\na.jpg,tomato,rust"))
    shown.get_by_text("Settings").last.click()
    page.get_by_label("Photo folder").fill(str(job.folder))
    page.get_by_label("Experts' decisions").check()
    expect(shown).to_contain_text("Would import 1 decision")
    screen.preview(job.table("two.csv", "image,crop,disease\nb.jpg,tomato,rust"))
    expect(page.get_by_label("Labels to review")).to_be_checked()
    expect(page.get_by_label("Photo folder")).to_have_value("")


def test_import_pressed_again_after_a_lost_reply_shows_the_import_that_was_made(job, app):
    job.usual()
    screen, page = data_page(app)
    screen.preview(job.table("more.csv", "image,crop,disease\na.jpg,tomato,rust"))
    intercept(page, "**/import/start?*", lose_reply, times=1)
    import_button(page).click()
    expect(page.locator("#import .note")).to_contain_text("connection to the server was lost")
    screen.import_previewed("Imported 1 label")
    expect(page.locator("#import .note")).to_be_hidden()


def test_a_models_file_under_experts_decisions_is_asked_about_whatever_its_source_was_to_be_named(job, app):
    job.usual()
    screen, page = data_page(app)
    shown = screen.preview(job.table("predictions.csv", "image,crop,disease\na.jpg,tomato,rust"))
    shown.get_by_text("Settings").last.click()
    page.get_by_label("Name", exact=True).fill("june")
    page.get_by_label("Experts' decisions").check()
    expect(shown).to_contain_text("looks like a model's output")
    screen.button("Read it as labels to review").click()
    expect(shown).to_contain_text("Would import 1 label as source predictions")


def test_a_wrong_file_is_shown_with_the_settings_that_can_mend_it_and_no_others(job, app):
    job.usual()
    screen, page = data_page(app)
    screen.preview(job.table("far.csv", "image,crop,disease\nelsewhere.jpg,tomato,rust"))
    expect(page.get_by_label("Photo folder")).to_be_visible()
    page.get_by_label("Folder or table").fill(str(next(job.folder.rglob("a.jpg"))))
    screen.press("Enter")
    expect(page.locator("#import")).to_contain_text("is a single photo. Import the folder")
    expect(page.get_by_role("form", name="Preview")).to_have_count(0)


def test_a_table_is_added_to_a_source_as_a_batch(job, app):
    job.usual().photo("e.jpg")
    screen, page = data_page(app)
    screen.preview(job.table("june.csv", "image,crop,disease\ne.jpg,tomato,rust"))
    page.get_by_label("Add to").select_option("model")
    screen.import_previewed("model")
    assert {name: source["photos"] for name, source in job.project.status()["sources"].items()} == {
        "model": 5,
        "council": 4,
    }


def test_the_only_import_is_undone_from_the_list_and_can_still_be_restored(job, app):
    job.rusty(3)
    screen, page = data_page(app)
    screen.button("Undo council.csv").click()
    screen.button("Undo it").click()
    expect(page.locator("#contents")).to_contain_text("0 photos")
    screen.button("Restore council.csv").click()
    expect(page.locator("#contents")).to_contain_text("3 photos")
    screen.go("Review")
    screen.ready()


def test_a_stale_tab_does_not_ask_whether_to_undo_what_another_lead_has_undone(job, app):
    job.usual()
    screen = app()
    page = screen.page
    open_whole(screen, "Data")  # which reads the list twice
    expect(screen.button("Undo model.csv")).to_be_visible()
    job.project.undo_import(int(job.project.imports().query("title == 'model.csv'")["number"].item()))
    screen.button("Undo model.csv").click()
    expect(page.locator("#imported")).to_contain_text("is undone already")
    expect(screen.dialog).to_have_count(0)
    expect(screen.button("Restore model.csv")).to_be_visible()


@pytest.mark.parametrize("size", ["laptop", "dark phone"])
def test_a_doubt_is_answered_an_import_undone_and_restored_and_axe_finds_nothing(job, app, size):
    job.usual()
    screen, page = data_page(app, **SCREENS[size])
    shown = screen.preview(job.table("swapped.csv", "image,crop,disease\na.jpg,late blight,tomato\nlost.jpg,,"))
    expect(shown).to_contain_text("Before this can be imported")
    expect(import_button(page)).to_have_count(0)
    page.evaluate("document.querySelectorAll('#import details').forEach((node) => { node.open = true; })")
    is_sound(screen, "a preview in doubt")
    screen.button("the wrong way round").click()
    screen.import_previewed("as source swapped")
    assert labels(job, "swapped") == [["tomato", "late blight"]]

    for answer in ("Keep it", "Undo it"):
        screen.button("Undo this import").click()
        expect(screen.dialog).to_contain_text("Undo swapped")
        is_sound(screen, "the question before an undo")
        assert "swapped" in job.project.status()["sources"]
        screen.dialog.get_by_role("button", name=answer).click()
    expect(page.locator("#contents")).not_to_contain_text("swapped")
    expect(screen.button("Restore swapped")).to_be_visible()
    is_sound(screen, "an import that is undone")
    screen.button("Restore swapped").click()
    expect(page.locator("#contents")).to_contain_text("swapped")


def test_a_doubtful_reading_can_be_taken_as_it_is(job, app):
    job.photo("a.jpg")
    screen, _ = data_page(app)
    screen.preview(job.table("odd.csv", "image,crop,disease\na.jpg,late blight,rust"))
    screen.button("Take it as it was read").click()
    screen.import_previewed("Imported 1 label")
    assert labels(job, "odd") == [["late blight", "rust"]]


def test_an_uploaded_table_asks_for_its_encoding_and_then_shows_its_letters(job, app):
    job.usual()
    screen, page = data_page(app)
    upload(screen, "leaf.jpg", b"a photo")
    expect(page.locator("#import")).to_contain_text("leaf.jpg cannot be uploaded")
    upload(screen, "unwanted.csv", b"image\na.jpg\n")
    screen.button("Close").click()
    until(page, lambda: not (job.project.folder / uploads.FOLDER).exists())
    upload(screen, "sad.csv", "image,crop,disease\na.jpg,jabłoń,parch\n".encode("cp1250"))
    page.get_by_label("Encoding").select_option(label="Central European")
    expect(page.locator("#import .classes")).to_contain_text("jabłoń, parch")
    screen.import_previewed("as source sad")
    assert labels(job, "sad") == [["jabłoń", "parch"]]


def test_a_long_upload_or_preview_shows_that_it_works_and_can_be_cancelled(job, app):
    job.usual()
    screen, page = data_page(app)
    working = page.locator("#import .working")
    for route, says in (("upload?*", "Uploading more.csv"), ("import/preview?*", "Reading")):
        slow = Delay(page, f"**/reviewer/{route}")
        upload(screen, "more.csv", b"image,crop,disease\na.jpg,tomato,rust\n")
        slow.wait()
        expect(working).to_contain_text(says)
        is_sound(screen, says)
        screen.button("Cancel").click()
        expect(working).to_be_hidden()
        until(page, lambda: not (job.project.folder / uploads.FOLDER).exists())
        slow.lose()
    expect(page.locator("#import .note")).to_be_hidden()


def test_a_preview_that_another_lead_has_overtaken_is_shown_again_and_imports_nothing(job, app):
    job.usual()
    screen, page = data_page(app)
    shown = screen.preview(table := job.table("more.csv", "image,disease\na.jpg,rust"))
    job.project.import_labels(table, values={"crop": "teff"})
    import_button(page).click()
    expect(page.locator("#import .note")).to_contain_text("has changed since the preview")
    expect(shown).to_contain_text("version 2")
    assert labels(job, "more") == [["teff", "rust"]]


def test_a_source_is_hidden_from_an_open_review_screen_and_shown_again(job, app, visit):
    job.usual()
    screen, _ = data_page(app)
    other = visit(f"{screen.address}review").ready()
    column = other.page.locator(".cr-source", has_text="model")
    expect(column).to_have_count(1)
    for action, columns in (("Hide", 0), ("Show", 1)):
        with other.page.expect_response("**/reviewer/session"):  # the screen has noticed
            screen.button(f"{action} model").click()
        other.has_fetched_all()
        other.act("Enter")  # the photo in sight is never changed under an expert, and the next one is
        expect(column).to_have_count(columns)
