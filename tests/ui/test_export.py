import json
from contextlib import suppress

from playwright.sync_api import expect

from reviewer.services.exports import FORMATS, PURPOSES
from reviewer.ui.pages import export
from tests.export import looks
from tests.export.folders import contents
from tests.export.hub import NAME, TOKEN, serving
from tests.support import read_csv
from tests.ui.delays import Delay, intercept, until, wait_for_drawing


def opened(app):
    screen = app()
    screen.ready().go("Export")
    return screen.page, screen.page.locator("#preview"), screen.page.get_by_role("button", name="Export", exact=True)


def test_the_page_shows_what_an_export_will_hold_and_then_writes_that(job, app, tmp_path):
    job.usual().source("council", "image,crop,disease\n<img src=x>.jpg,<b>maize,rust")
    page, preview, go = opened(app)
    expect(preview).to_contain_text("There is nothing to export")
    expect(go).to_be_disabled()

    job.decide("a.jpg", disease="leaf mold")
    job.reject("b.jpg")
    page.get_by_label("All, with corrections").check()
    expect(preview.locator(".figures > div")).to_have_text(["train2", "test2", "left out1"])
    expect(preview).to_contain_text("corrected the diagnosis on 1")
    expect(preview).to_contain_text("Too few photos to train on: 4 of 4 classes")
    expect(preview.get_by_role("row", name="<b>maize")).to_contain_text("rust")
    preview.get_by_text("Photos left out").click()
    expect(preview.get_by_role("row", name="b.jpg")).to_contain_text("rejected: symptoms unclear")
    assert job.project.exports().empty

    page.get_by_text("Splits, names").click()
    page.get_by_label("Train/validation/test").fill("0/0/10")
    expect(preview).to_contain_text("not three shares")
    page.get_by_label("Train/validation/test").fill("0/0/100")
    expect(preview.locator(".figures > div")).to_have_text(["train1", "test3", "left out1"])
    page.get_by_text("Licences for the dataset card").click()
    page.get_by_label("Licence of photos").fill("CC-BY-4.0")
    page.get_by_role("button", name="Save licences").click()
    expect(page.locator("#records")).to_contain_text("2 not known")
    expect(page.locator("#records")).to_contain_text("Exports now give the licence of photos as CC-BY-4.0.")
    page.get_by_label("Tune a vision-language model").check()
    page.get_by_label("New folder").fill(str(tmp_path / "out"))
    go.click()
    expect(page.locator("#exported")).to_contain_text("4 photos: 1 train, 3 test")
    assert job.project.jobs()[["kind", "state"]].to_numpy().tolist()[-1] == ["export", "finished"]
    assert json.loads((tmp_path / "out" / "manifest.json").read_text())["licences"][0]["licence"] == "CC-BY-4.0"

    job.decide("c.jpg", disease="rust")
    page.get_by_label("Changed since an export").check()
    expect(preview).to_contain_text("Since export 1: 0 new, 1 changed, 0 removed")
    expect(page.get_by_label("Since export number")).to_be_visible()  # it follows the preview, and moves the button
    go.click()
    expect(page.locator("#exported")).to_contain_text("tick “Replace an earlier export in the folder”")
    page.get_by_label("New folder").fill(str(tmp_path / "again"))
    page.get_by_role("heading", name="Earlier exports").click()
    page.get_by_role("button", name="Make again").click()
    expect(page.locator("#exported")).to_contain_text("byte for byte")
    assert read_csv(tmp_path / "again" / "labels.csv") == read_csv(tmp_path / "out" / "labels.csv")


def test_every_format_serves_a_purpose_and_those_that_write_photo_files_can_link_them():
    assert {name for purpose in PURPOSES for name in purpose.formats} == set(FORMATS)
    assert all(format.use.worded("page").startswith(format.title.worded("page")) for format in FORMATS.values())
    unlinked = {name for name, format in FORMATS.items() if not format.can_link}
    assert unlinked == {"csv", "parquet", "cddm", "trl-sft", "trl-dpo"}


def test_a_purpose_recommends_a_format_and_the_one_shown_is_exported(job, app):
    job.usual().decide("a.jpg")
    page, preview, go = opened(app)
    shown, others = page.locator("#format"), page.get_by_role("button", name="Other formats")
    link = page.get_by_label("Link photos")
    expect(shown).to_contain_text("Recommended format: CSV.")
    expect(others).to_have_count(0)
    page.get_by_label("Train a classifier").check()
    expect(shown).to_contain_text("Recommended format: Four-head classifier.")
    page.get_by_text("Splits, names").click()
    link.check()
    others.click()
    page.get_by_label("Class folders").check()
    expect(shown).to_contain_text("Your format: Class folders.")
    page.get_by_label("All, with corrections").check()
    page.get_by_role("button", name="Also leave out").click()
    page.get_by_label("Test photos that no expert has settled").check()
    expect(preview).to_contain_text("in the test split that no expert has settled")

    intercept(page, "**/gradio_api/**", lambda route: None)  # no answer comes while the purpose changes
    page.get_by_label("Share or publish").check()
    expect(shown).to_contain_text("Recommended format: Parquet.")
    expect(link).to_be_hidden()
    page.get_by_label("Train a classifier").check()
    expect(shown).to_contain_text("Your format: Class folders.")
    expect(link).not_to_be_checked()
    page.unroute("**/gradio_api/**")
    go.click()
    expect(page.locator("#exported")).to_contain_text("Exported to")
    assert job.project.exports()["format"].tolist() == ["class-folders"]

    page.get_by_label("Test a model with questions").check()
    expect(page.get_by_label("All, with")).to_have_count(0)
    expect(page.get_by_label("Settled by experts")).to_be_checked()
    expect(preview).to_contain_text("Questions:")
    page.get_by_label("Train a classifier").check()
    expect(page.get_by_label("All, with")).to_have_count(2)


def test_a_large_project_is_counted_when_asked_and_before_it_is_written(job, app, monkeypatch):
    monkeypatch.setattr(export, "_AT_ONCE", 3)
    job.usual().decide("a.jpg")
    _, preview, go = opened(app)
    expect(preview).to_contain_text("Counting takes a while")
    expect(go).to_be_disabled()
    preview.get_by_role("button", name="Count it now").click()
    expect(preview).to_contain_text("Experts settled 1 of these 1 photo")
    expect(go).to_be_enabled()


def test_export_keeps_a_typed_seed_and_the_last_export_s_group(job, app, tmp_path):
    job.source("council", "image,crop,disease,farm\na.jpg,teff,rust,north\nb.jpg,teff,rust,south")
    job.project.export(tmp_path / "1", format="csv", include="all", group="farm", seed=3)
    screen = app().ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "export.last_split_options")
    screen.go("Export")
    slow.wait()
    page.get_by_text("Splits, names").click()
    page.get_by_label("Seed").fill("7")
    slow.release()
    expect(page.get_by_label("Group column")).to_have_value("farm")
    expect(page.get_by_label("Seed")).to_have_value("7")


def test_the_preview_is_of_the_form_as_it_stands(job, app):
    job.usual()
    screen = app().ready()
    page, first = screen.page, iter([True])
    handlers = job.project._running.blocks.fns

    def is_first_preview(call):
        number = (call.post_data_json or {}).get("fn_index")
        return number is not None and handlers[number].name == "update_preview" and next(first, False)

    slow = Delay(page, "**/gradio_api/**", is_first_preview)
    screen.go("Export")
    slow.wait()
    page.get_by_label("All, with corrections").check()
    figures = page.locator("#preview .figures > div")
    with suppress(AssertionError):  # Gradio may or may not let the second request overtake the first
        expect(figures.first).to_be_visible(timeout=3000)
    slow.release()
    queue = job.project._running.blocks._queue
    until(page, lambda: not len(queue) and not any(queue.active_jobs))
    wait_for_drawing(page)
    expect(figures).to_contain_text(["train2", "test2"])


def test_make_again_leaves_the_last_export_alone_and_replacing_is_allowed_once(job, app, tmp_path):
    job.usual().project.export(tmp_path / "first", format="csv", include="all")
    job.decide("a.jpg")
    screen = app().ready()
    page = screen.page
    screen.go("Export")
    page.get_by_label("New folder").fill(str(tmp_path / "second"))
    page.get_by_text("Splits, names").click()
    replace = page.get_by_label("Replace an earlier export")
    replace.check()
    page.get_by_text("Licences for the dataset card").click()
    page.get_by_label("Licence of photos").fill("CC-BY")
    page.get_by_role("button", name="Export", exact=True).click()
    expect(page.get_by_role("heading", name="Earlier exports 2")).to_be_visible()
    was_ticked, licence = replace.is_checked(), page.get_by_label("Licence of photos").input_value()
    second = (tmp_path / "second" / "checksums.txt").read_text()
    replace.check()
    page.get_by_role("heading", name="Earlier exports").click()
    page.get_by_role("button", name="Make again").last.click()
    expect(page.locator("#exported")).to_contain_text("Made export 1 again")
    assert (tmp_path / "second" / "checksums.txt").read_text() == second
    [again] = (job.project.folder / "exports").glob("*-export-1/labels.csv")
    assert again.read_text() == (tmp_path / "first" / "labels.csv").read_text()
    assert (was_ticked, licence) == (False, "CC-BY")


def test_an_export_that_was_stopped_elsewhere_is_resumed_on_the_page(job, app, tmp_path):
    def interrupt(*progress):
        raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        job.usual().project.export(tmp_path / "out", format="csv", include="all", progress=interrupt)
    page, _, _ = opened(app)
    page.locator("#exported").get_by_role("button", name="Resume").click()
    expect(page.locator("#exported")).to_contain_text(f"Exported to {tmp_path / 'out'}, as number 1")
    expect(page.get_by_role("heading", name="Earlier exports 1")).to_be_visible()


def test_the_page_says_when_the_audit_favours_learned_labels_and_does_not_wait_for_that(job, app, tmp_path):
    looks.make(job, each=60)
    audited = job.project.queue(order="audit", limit=100)["image"].str.removesuffix(".jpg")
    for look in looks.LOOKS:
        looks.answer(job, audited[audited.str.startswith(look)], "none,aphids" if look == "aphids" else f"{look},")
    screen = app().ready()
    page, slow = screen.page, Delay.of_handler(job, screen.page, "export.advise")
    screen.go("Export")
    expect(page.locator("#preview")).to_contain_text("Experts settled")
    expect(page.get_by_label("Settled by experts", exact=True)).to_be_checked()
    page.get_by_label("All, with learned labels").check()
    expect(page.locator("#preview")).to_contain_text("Learned labels, which no expert saw")
    slow.release()
    expect(page.get_by_text("The audit shows that learned labels are better")).to_be_visible()
    page.get_by_label("New folder").fill(str(tmp_path / "out"))
    page.get_by_role("button", name="Export", exact=True).click()
    page.get_by_role("heading", name="Earlier exports").click()
    expect(page.locator("#records")).to_contain_text("CSV: All, with learned labels")
    assert {row["learned"] for row in read_csv(tmp_path / "out" / "labels.csv")} == {"True", "False"}


def test_learned_labels_are_not_recommended_by_an_audit_that_finds_them_no_better(job):
    looks.make(job, each=60)
    assert export._advice(job.project._handle) == ""
    audited = job.project.queue(order="audit", limit=100)["image"].str.removesuffix(".jpg")
    looks.answer(job, audited[audited.str.startswith("healthy")], "healthy,")
    looks.answer(job, audited[~audited.str.startswith("healthy")], "rust,")  # as the source says
    assert export._advice(job.project._handle).startswith("The audit cannot tell")


def test_the_page_adds_metadata_and_publishes_what_it_has_shown(job, app, tmp_path, monkeypatch):
    job.source("council", "image,crop,disease,country,district\na.jpg,maize,rust,Kenya,Nakuru\nb.jpg,maize,rust,,")
    job.decide("a.jpg")
    with serving(monkeypatch, tmp_path) as hub:
        page, preview, go = opened(app)
        expect(preview).to_contain_text("Metadata that stays out: district")
        page.get_by_text("Splits, names").click()
        page.get_by_role("checkbox", name="district").check()
        page.get_by_role("button", name="Also leave out").click()
        page.get_by_label("Country", exact=True).check()
        expect(preview).to_contain_text("Columns of metadata: district.")
        go.click()
        expect(page.locator("#exported")).to_contain_text("Exported to")
        page.get_by_text("Publish to the Hugging Face Hub").click()
        page.get_by_label("Dataset on the Hub").fill(NAME)
        page.get_by_label("Access token").fill(TOKEN)
        show, leaving = page.get_by_role("button", name="Show what will leave"), page.locator("#leaving")
        show.click()
        expect(leaving).to_contain_text("Columns of metadata: district.")
        page.get_by_label("Replace what the dataset holds").check()
        expect(leaving.get_by_role("button")).to_have_count(0)
        show.click()
        expect(leaving).to_contain_text("private dataset lab/leaves")
        assert hub.writes == []
        leaving.get_by_role("button", name="Publish privately").click()
        expect(page.locator("#published")).to_contain_text("Published privately", timeout=30_000)
    assert (hub.private, b"Nakuru" in hub.files["labels.csv"]) == (True, True)
    assert TOKEN.encode() not in b"".join(contents(job.project.folder).values())


def test_a_large_project_is_counted_only_once_the_form_is_filled_in(job, app, monkeypatch):
    monkeypatch.setattr("reviewer.ui.pages.export._AT_ONCE", 1)
    job.usual().decide("a.jpg")
    screen = app().ready()
    slow = Delay.of_handler(job, screen.page, "export.last_split_options")
    screen.go("Export")
    slow.wait()
    screen.page.get_by_label("All, with corrections").check()
    expect(screen.page.locator("#preview")).to_contain_text("Counting takes a while")
    expect(screen.button("Count it now")).to_have_count(0)
    slow.release()
    screen.button("Count it now").click()
    expect(screen.page.locator("#preview .figures")).to_be_visible()
    screen.go("Data")
    again = Delay.of_handler(job, screen.page, "export.advise")  # which follows the preview
    screen.go("Export")
    again.release()
    expect(screen.page.locator("#preview .pending")).to_have_count(0)
    expect(screen.page.locator("#preview .figures")).to_be_visible()
