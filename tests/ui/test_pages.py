import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

import reviewer
from reviewer.jobs.records import JobLog
from tests.support import free_port
from tests.ui.answers import open_whole
from tests.ui.delays import until

MARKUP = "<img src=x onerror=window.ran=1> ${6*7} {{7*6}}"


def test_the_sample_says_it_is_simulated_and_stays_apart_from_real_photos(job, app, tmp_path):
    screen = app(at=None)
    screen.button("Try the sample").click()
    screen.act("Enter")
    status = screen.page.locator(".cr-status")
    expect(status).to_contain_text("Simulated sample")
    expect(status).to_contain_text("1 done")
    screen.go("Agreement")
    expect(screen.page.locator("#agreement")).to_contain_text("its sources are simulated")
    assert not job.project.folder.exists()

    job.photo("real.jpg")
    screen.go("Data")
    screen.bring_in(f'"{job.folder}"', "Imported 1 new photo")
    expect(screen.page.locator("#contents")).to_contain_text("1 photo")
    expect(status).to_contain_text("0 done · 1 left")
    expect(status).not_to_contain_text("Simulated")
    screen.go("Review")
    expect(screen.part("save-text")).to_have_text("Name the crop")
    with reviewer.open(tmp_path / "project-sample") as sample:
        assert sample.status()["decisions"] == 1


def test_the_data_page_browses_imports_lists_problems_and_changes_the_reference(job, app):
    job.usual().table("checked.csv", "image,crop,disease\na.jpg,tomato,rust\nlost.jpg,tomato,rust")
    (job.folder / "d.jpg").write_text("damaged since")
    screen = app().ready()
    page = screen.page
    screen.go("Data")
    screen.button("Preview").click()
    expect(page.locator("#import")).to_contain_text("Choose a folder or a table first")
    page.get_by_label("Folder or table").fill(str(job.folder.parent))
    page.get_by_role("button", name="Browse").click()
    for name in ("photos", "checked.csv"):
        page.locator(".listing").get_by_role("button", name=name).click()
    expect(page.get_by_label("Folder or table")).to_have_value(str(job.folder / "checked.csv"))
    page.get_by_label("Experts' decisions").check()
    screen.import_previewed("Imported 1 decision by checked")
    expect(page.locator("#problems")).to_contain_text("it is no imported photo")
    expect(page.locator("#problems")).to_contain_text("it is not a JPEG")
    screen.button("Check photos again").click()
    expect(page.locator("#checked")).to_contain_text("Checked the photos")
    until(page, lambda: "check" in job.project.jobs().query("state == 'finished'").kind.tolist())
    screen.button("Use its labels").click()
    expect(page.locator("#referenced")).to_contain_text("Reviews now start from model")
    screen.go("Review")
    expect(page.locator(".cr-source").first).to_contain_text("model")


def test_users_text_stays_text_on_every_page(job, app):
    job.photo(f"{MARKUP}.jpg")
    cells = ",".join([MARKUP] * 4)
    table = job.table("t.csv", f"image,crop,disease,caption,country\n{MARKUP}.jpg,{cells}\n{MARKUP}2.jpg,{cells}")
    job.project.import_labels(table, source=MARKUP)
    screen = app().ready()
    expect(screen.part("table")).to_contain_text(MARKUP)
    expect(screen.field("caption")).to_have_value(MARKUP)
    expect(screen.part("caption-mark")).to_contain_text(MARKUP)
    screen.enter("n", MARKUP)
    screen.press("i", "Escape", "d", "Escape", "Enter", "h")
    expect(screen.dialog).to_contain_text(MARKUP)
    screen.press("Escape")
    for tab, place in (("Agreement", "#agreement"), ("Data", "#contents")):
        screen.go(tab)
        expect(screen.page.locator(place)).to_contain_text(MARKUP)
    screen.page.get_by_label("Folder or table").fill(MARKUP)
    screen.press("Enter")
    expect(screen.page.locator("#import")).to_contain_text(MARKUP)
    expect(screen.preview(table)).to_contain_text(MARKUP)
    assert screen.page.evaluate("[window.ran, document.querySelectorAll('img[src=x]').length]") == [None, 0]


def test_keys_do_nothing_on_other_pages(alike, app, mine):
    screen = app().ready()
    screen.go("Agreement")
    expect(screen.page.locator("#agreement")).to_contain_text("accepted")
    screen.page.locator("#agreement h2").click()
    screen.press("Enter", "r", "1")
    screen.settled()
    assert mine("verdict") == []


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("reviewer/session", {"Sec-Fetch-Site": "cross-site"}, 403),
        ("reviewer/another-project/pulse", {}, 410),
        ("reviewer/static/types.d.ts", {}, 404),
        ("gradio_api/file={folder}/review.db", {}, 403),
    ],
)
def test_what_is_not_served(job, path, headers, status):
    url = job.usual().project.launch(port=free_port()) + path.format(folder=job.project.folder)
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.urlopen(urllib.request.Request(url, headers=headers))
    assert refusal.value.code == status


def test_one_step_finds_photos_that_have_moved(job, app, tmp_path):
    job.usual().folder.rename(tmp_path / "elsewhere")
    screen = app().ready()
    expect(screen.part("fault")).to_be_visible()
    open_whole(screen, "Data")
    screen.button("Photos that have moved").click()
    screen.page.get_by_label("Where they are now").fill(str(tmp_path / "elsewhere"))
    screen.press("Enter")
    expect(screen.page.locator("#relocated")).to_contain_text("are now read from")
    screen.go("Review")
    expect(screen.part("stage").locator("canvas")).to_be_visible()


def test_a_first_import_that_was_stopped_is_resumed_from_the_page_and_keeps_its_settings(job, app):
    log = JobLog(job.project.folder)
    record, lock = log.add("import", {"path": str(job.many(300)), "source": "survey"}, "page")
    log.release(record.ending("stopped"), lock)
    screen = app()
    screen.go("Data")
    assert not job.project._handle.exists()
    screen.page.locator("#imported").get_by_role("button", name="Resume").click()
    expect(screen.page.locator("#imported")).to_contain_text("Imported 300 labels as source survey")
    expect(screen.page.locator("#contents")).to_contain_text("300 photos")
