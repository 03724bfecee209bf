import base64
import io
import shutil

import pytest
from PIL import Image, ImageChops, ImageOps, ImageStat
from playwright.sync_api import expect

from tests.support import UPRIGHT, corners, save_turned

CAPTION = "Small dark brown or black spots with yellow margins, first on the underside, then over the whole blade."
ZOOM_AT_ONCE = """new MutationObserver((changes, observer) => {
  if (!document.querySelector('.cr-review[data-state="reviewing"]')) return;
  observer.disconnect();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "z", code: "KeyZ", bubbles: true }));
}).observe(document, { attributeFilter: ["data-state"], subtree: true })"""


def test_with_no_source_the_diagnosis_starts_empty_and_cannot_be_accepted(job, app, mine):
    job.photo("a.jpg")
    job.project.import_labels(job.folder)
    screen = app().ready()
    expect(screen.part("save-text")).to_have_text("Name the crop")
    screen.enter("Enter", "okra")
    screen.enter("Enter", "healthy")
    assert mine("verdict") == []
    screen.press("Enter")
    screen.settled()
    assert mine("verdict", "crop", "disease") == [["revise", "okra", "healthy"]]


@pytest.mark.parametrize("path", ["review", ""])
@pytest.mark.parametrize(("sources", "scheme"), [(1, "light"), (4, "dark")])
def test_the_screen_fits_1366_by_768_with_a_stale_caption_showing(job, app, sources, scheme, path):
    for number in range(sources):
        row = f'a.jpg,bell pepper,bacterial spot {number},0.5,Kenya,leaf,"{CAPTION}"'
        job.source(f"model-{number}", f"image,crop,disease,confidence,country,plant part,caption\n{row}")
    screen = app(path=path, color_scheme=scheme).ready()
    screen.enter("d", "healthy")
    expect(screen.part("stale")).to_be_visible()
    expect(screen.page.locator(".cr-source")).to_have_count(sources)
    expect(screen.part("context")).to_have_text("Kenya · leaf")
    overflow = "(e) => [e.scrollWidth - e.clientWidth, e.scrollHeight - e.clientHeight]"
    assert screen.page.locator("html").evaluate(overflow) == screen.part("panel").evaluate(overflow) == [0, 0]
    assert screen.part("stage").bounding_box()["width"] > 500
    screen.part("comparing").click()
    expect(screen.part("compare")).to_contain_text("bell pepper, healthy")
    for shown in (screen.field("crop"), screen.part("stale")):
        expect(shown).to_be_in_viewport(ratio=0.99)


def test_sources_that_agree_share_a_column_and_keep_their_keys(job, app):
    job.source("council", "image,crop,disease,confidence\na.jpg,maize,rust,0.6")
    job.source("model-a", "image,crop,disease\na.jpg,maize,smut")
    job.source("model-b", "image,crop,disease,severity,confidence\na.jpg,maize,rust,2,0.9")
    job.source("writer", "image,caption\na.jpg,Brown pustules.")
    screen = app().ready()
    columns = screen.page.locator(".cr-sources")
    # The captions' reference is always the second source.
    expect(columns).to_have_text(["1 council 60%4 model-b 90%", "3 model-a"])
    expect(screen.page.locator('[data-field="severity"] .cr-cell')).to_have_text(["2 (model-b)", "–"])
    for key, disease in (("3", "smut"), ("4", "rust")):
        screen.press(key)
        expect(screen.field("disease")).to_have_value(disease)


def test_a_warning_in_the_footer_is_readable_whole(alike, app):
    screen = app().ready()
    screen.enter("d", "septoria")
    screen.press("o")
    screen.part("save").click()
    expect(screen.part("last")).to_contain_text("⚠ Stale caption")
    for width, height in ((1366, 768), (390, 844), (844, 390)):
        screen.page.set_viewport_size({"width": width, "height": height})
        expect(screen.part("last")).to_be_in_viewport(ratio=0.99)
        assert screen.part("last").evaluate("(e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight")


def test_an_alternative_is_one_click_and_a_borrowed_field_says_so(job, app):
    job.source("council", "image,crop,disease\na.jpg,maize,rust")
    row = '{"image": "a.jpg", "crop": "maize", "disease": "rust", "severity": 2, "alternatives": [%s]}'
    job.project.import_labels(job.table("model.jsonl", row % '{"crop": "rice", "disease": "blast", "confidence": 0.3}'))
    screen = app().ready()
    expect(screen.part("table")).to_contain_text("borrowed from model")
    screen.button("rice, blast 30%").click()
    assert [screen.field(name).input_value() for name in ("crop", "disease")] == ["rice", "blast"]


def test_all_eight_orientations_are_upright_on_screen(job, app):
    for orientation in range(1, 9):
        save_turned(job.folder / f"{orientation}.jpg", orientation)
    job.project.import_labels(job.folder)
    screen, seen = app(), {}
    for _ in range(8):
        photo = screen.photo
        shot = Image.open(io.BytesIO(screen.part("stage").locator("canvas").screenshot()))
        seen[photo] = (corners(shot), round(shot.width / shot.height, 1))
        screen.press("s")
    assert list(seen.values()) == [(UPRIGHT, 1.5)] * 8


def test_zoom_reaches_a_camera_originals_pixels_and_pans(job, app, data):
    file = shutil.copy(data / "camera" / "nutritional" / "IMG_3300.JPG", job.folder / "a.jpg")
    job.source("council", "image,crop,disease\na.jpg,maize,rust")
    original, screen = ImageOps.exif_transpose(Image.open(file)), app().ready()
    screen.has_fetched_all()  # by then the viewer has measured its stage
    canvas, stage = screen.part("stage").locator("canvas"), screen.part("stage").bounding_box()

    def difference_from_original(right, down):
        shown = Image.open(io.BytesIO(base64.b64decode(canvas.evaluate("(c) => c.toDataURL()").split(",")[1])))
        left, top = (original.width - shown.width) / 2 + right, (original.height - shown.height) / 2 + down
        expected = original.resize(shown.size, Image.BILINEAR, (left, top, left + shown.width, top + shown.height))
        return max(ImageStat.Stat(ImageChops.difference(shown.convert("RGB"), expected)).mean)

    with screen.page.expect_response(lambda response: response.url.endswith("/full")):
        screen.press("z")
    expect(screen.part("zoom")).to_have_text("100%")
    expect(screen.part("reduced")).to_be_hidden()
    assert difference_from_original(0, 0) < 1
    mouse, x, y = screen.page.mouse, stage["x"] + 300, stage["y"] + 300
    mouse.move(x, y)
    mouse.down()
    mouse.move(x - 100, y)
    mouse.up()
    screen.press("ArrowDown")
    assert difference_from_original(100, 80) < 1 < difference_from_original(95, 80)
    mouse.wheel(0, 5000)
    expect(screen.part("zoom")).to_have_text("Fit")

    touch = screen.page.context.new_cdp_session(screen.page)
    for kind, spread in (("touchStart", 40), ("touchMove", 200), ("touchEnd", 0)):
        fingers = [{"x": x + side * spread, "y": y, "id": side + 1} for side in (-1, 1) if spread]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(screen.part("zoom")).to_contain_text("%")


def test_a_zoom_before_the_first_photo_is_painted_reaches_its_pixels(job, app):
    Image.effect_mandelbrot((3000, 2000), (-2, -1, 1, 1), 30).convert("RGB").save(job.folder / "0.jpg")
    job.source("council", "image,crop,disease\n0.jpg,maize,rust")
    screen = app().ready()
    screen.page.add_init_script(ZOOM_AT_ONCE)
    screen.page.reload()
    expect(screen.part("zoom")).to_have_text("100%")


def test_a_photo_that_is_away_cannot_be_decided_until_it_is_back(job, app, mine, tmp_path):
    job.source("council", "image,crop,disease\na.jpg,maize,rust")
    (job.folder / "a.jpg").rename(tmp_path / "away.jpg")
    screen = app().ready()
    expect(screen.part("fault")).to_contain_text("a.jpg cannot be shown")
    screen.press("Enter", "r", "1")
    screen.settled()
    assert mine("verdict") == []
    (tmp_path / "away.jpg").rename(job.folder / "a.jpg")
    screen.button("Try again").click()
    expect(screen.part("fault")).to_be_hidden()
    screen.act("Enter")
    screen.settled()
    assert (mine("verdict"), job.project.status()["problems"]) == ([["accept"]], 0)


@pytest.mark.parametrize("path", ["review", ""])
@pytest.mark.parametrize(("width", "height"), [(390, 844), (360, 640), (844, 390), (640, 360), (932, 430)])
def test_on_a_phone_each_photo_opens_in_sight_with_the_buttons(job, app, width, height, path):
    for name in ("council", "model"):
        rows = "".join(f'{n}.jpg,bell pepper,bacterial spot,"{CAPTION}"\n' for n in range(2))
        job.source(name, f"image,crop,disease,caption\n{rows}")
    screen = app(path=path, viewport={"width": width, "height": height}, has_touch=True, is_mobile=True)
    first = screen.photo
    screen.button("Probable").tap()
    screen.button("Accept").tap()
    expect(screen.root).not_to_have_attribute("data-photo", str(first))
    for shown in (screen.ready().part("stage"), screen.part("save"), *map(screen.button, ("Reject", "Skip", "Undo"))):
        expect(shown).to_be_in_viewport(ratio=0.99)
    assert screen.part("stage").bounding_box()["height"] > 150
