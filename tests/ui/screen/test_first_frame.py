from PIL import Image
from playwright.sync_api import expect

ZOOM_AT_ONCE = """new MutationObserver((changes, observer) => {
  if (!document.querySelector('.cr-review[data-state="reviewing"]')) return;
  observer.disconnect();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "z", code: "KeyZ", bubbles: true }));
}).observe(document, { attributeFilter: ["data-state"], subtree: true })"""


def test_a_zoom_before_the_first_photo_is_painted_reaches_its_pixels(job, app):
    Image.effect_mandelbrot((3000, 2000), (-2, -1, 1, 1), 30).convert("RGB").save(job.folder / "0.jpg")
    job.source("council", "image,crop,disease\n0.jpg,maize,rust")
    screen = app().ready()
    screen.page.add_init_script(ZOOM_AT_ONCE)
    screen.page.reload()
    expect(screen.part("zoom")).to_have_text("100%")
