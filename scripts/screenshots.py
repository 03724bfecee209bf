"""Follow the tutorial in Chromium on the simulated sample, and save the manual's pictures in docs/images.

    make screenshots

Each function is one section of docs/tutorial.md, and fails if the app does not do what that section says. The last
one invites an expert as docs/leads.md describes.
"""

import csv
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
WIDTH, HEIGHT = 1366, 768
PASSWORD = "only for these pictures"


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """Run the app in an empty folder, and yield its address."""
    command = [sys.executable, "-m", "reviewer", "serve"]
    environment = os.environ | {"LOGNAME": "you"}  # the name in the screen's corner
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr or ():
                if address := re.search(r"http://127\.0\.0\.1:\d+/", line):
                    yield address[0]
                    return
            sys.exit("The app did not start. Run `reviewer serve` to see why.")
        finally:
            server.kill()


def save_picture(name: str, page: Page, *areas: Locator, margin: int = 6) -> None:
    """Save the whole window, or the smallest rectangle that holds `areas`."""
    page.mouse.move(0, HEIGHT - 1)
    page.wait_for_function("[...document.images].every((image) => image.complete || !image.checkVisibility())")
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    if boxes := [box for area in areas if (box := area.bounding_box())]:
        left, top = min(box["x"] for box in boxes), min(box["y"] for box in boxes)
        right = max(box["x"] + box["width"] for box in boxes)
        bottom = max(box["y"] + box["height"] for box in boxes)
        picture = picture.crop((left - margin, max(top - margin, 0), right + margin, min(bottom + margin, HEIGHT)))
    picture.save(IMAGES / f"{name}.jpg", quality=82, subsampling=0, optimize=True)


def part(page: Page, name: str) -> Locator:
    return page.locator(f'[data-part="{name}"]')


def click(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def press(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)


def open_page(page: Page, name: str) -> None:
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).click()


def expect_label(page: Page, crop: str, disease: str) -> None:
    """Wait until "Your label" holds this diagnosis."""
    expect(page.locator("#screen .cr")).to_have_attribute("data-state", "reviewing")
    expect(page.locator("#cr-crop")).to_have_value(crop)
    expect(page.locator("#cr-disease")).to_have_value(disease)


def open_the_sample(page: Page) -> None:
    click(page, "Try the sample")
    expect_label(page, "potato", "late blight")
    expect(page.locator(".cr-status")).to_contain_text("0 done · 39 left")
    save_picture("first-photo", page)


def correct_a_label(page: Page) -> None:
    press(page, "2")
    expect_label(page, "potato", "healthy")
    expect(part(page, "stale")).to_contain_text("Written for potato, late blight")
    save_picture("stale-caption", page, part(page, "table"), part(page, "more"))
    press(page, "3")
    expect(part(page, "save-text")).to_have_text("Save revision")
    press(page, "Enter")


def reject_and_undo(page: Page) -> None:
    expect_label(page, "potato", "early blight")
    press(page, "r")
    expect(page.locator("dialog[open]")).to_contain_text("Symptoms unclear")
    save_picture("reject", page, page.locator("dialog[open]"), margin=-6)
    press(page, "1")
    expect_label(page, "maize", "healthy")
    press(page, "u")
    expect(part(page, "notice")).to_contain_text("Undone")
    for crop, wrong, right in (
        ("potato", "early blight", "late blight"),
        ("maize", "healthy", "northern leaf blight"),
        ("apple", "scab", "healthy"),
    ):
        expect_label(page, crop, wrong)
        press(page, "2", "2")
        expect_label(page, crop, right)
        expect(part(page, "stale")).to_be_hidden()
        press(page, "Enter")


def answer_a_random_check(page: Page) -> None:
    expect(page.locator("#screen .cr")).to_have_attribute("data-role", "blind")
    expect_label(page, "", "")
    save_picture("random-check", page, part(page, "body"), part(page, "save"))
    page.keyboard.type("apple\nrust\n", delay=60)
    expect(part(page, "save-text")).to_have_text("Commit my answer")
    press(page, "Enter")
    expect(part(page, "notice")).to_contain_text("Your blind answer is saved: apple, rust.")
    press(page, "Enter")
    for source in ("council", "model"):
        expect(part(page, "panel")).to_contain_text(f"How is the caption from simulated {source}?")
        press(page, "1")
    expect(part(page, "last")).to_contain_text("accepted as apple, rust")


def type_a_diagnosis(page: Page) -> None:
    expect_label(page, "apple", "healthy")
    press(page, "d")
    page.keyboard.type("scab\n")
    expect_label(page, "apple", "scab")
    press(page, "3", "Enter")
    expect(page.locator(".cr-status")).to_contain_text("6 done · 33 left")


def use_the_grid(page: Page) -> None:
    open_page(page, "Grid")
    expect(part(page, "grid-question")).to_contain_text("called maize, rust")
    tiles = part(page, "tiles").locator("> *")
    for tile in tiles.filter(has_text="Looks like healthy").element_handles():
        tile.click()
    expect(part(page, "grid-accept-text")).to_contain_text("Accept the other")
    save_picture("grid", page, page.locator(".cr-sheet-head"), tiles.first)
    press(page, "Enter")
    expect(part(page, "grid-last")).to_contain_text("will come up on the Review page")


def see_how_good_the_labels_are(page: Page) -> None:
    open_page(page, "Results")
    expect(page.locator("[data-curve] p")).to_contain_text("Experts have found 5 wrong labels")
    expect(page.locator("#agreement")).to_contain_text("No estimate yet.")
    expect(page.locator("#agreement .pending")).to_have_count(0)
    save_picture("agreement", page)


def export(page: Page, folder: Path) -> None:
    open_page(page, "Export")
    page.get_by_label("Train a classifier").check()  # for the picture, which is in the trainers' guide
    page.get_by_label("All, with corrections").check()
    expect(page.locator("#preview")).to_contain_text("of these 39 photos, and corrected the diagnosis on 5")
    expect(page.locator("#format")).to_contain_text("Recommended format: Four-head classifier")
    expect(page.locator("#preview .pending")).to_have_count(0)
    save_picture("export", page)
    page.get_by_label("Look at the labels in a spreadsheet").check()
    expect(page.locator("#format")).to_contain_text("Recommended format: CSV")
    click(page, "Export")
    expect(page.locator("#exported")).to_contain_text("Exported to")
    [table] = folder.glob("review-project-sample/exports/*/labels.csv")
    with table.open(encoding="utf-8-sig", newline="") as file:
        [row] = [row for row in csv.DictReader(file) if row["image"] == "leaf-18.jpg"]
    expected = {
        "crop": "potato",
        "disease": "healthy",
        "crop_source": "simulated council@1, confirmed by expert-1",
        "disease_source": "given by expert-1",
        "status": "settled",
    }
    if not expected.items() <= row.items():
        sys.exit(f"The export's row is not the one that the tutorial shows: {row}")


def invite_an_expert(page: Page, browser: Browser) -> None:
    open_page(page, "Team")
    page.get_by_label("Account name").fill("Lead")
    page.locator("input[type=password]").first.fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    click(page, "Make my account")
    page.wait_for_url(re.compile("/sign-in"))
    page.get_by_label("Name").fill("Lead")
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Sign in")
    open_page(page, "Team")
    expect(page.locator("#accounts table")).to_be_visible()
    page.get_by_label("Account name").fill("Pathologist")
    click(page, "Invite")
    link = page.locator("[data-invitation]").inner_text()
    expect(page.get_by_label("Account name")).to_have_value("")
    expect(page.locator("#accounts .pending")).to_have_count(0)
    save_picture("team", page, page.locator("#accounts"), page.locator("#account-changed"))
    open_page(page, "Overview")
    expect(page.locator("#overview")).to_contain_text("Pathologist has not used their invitation yet.")
    save_picture("overview", page, page.locator("#places-bar"), page.locator(".cr-status"), page.locator("#overview"))

    expert = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, locale="en")
    expert.goto(link)
    for label in ("Password", "The same again"):
        expert.get_by_label(label).fill(PASSWORD)
    save_picture("invitation", expert, expert.locator("main form").first, margin=14)
    click(expert, "Set my password")
    expect(expert.get_by_role("tab")).to_have_text(["Review", "Grid", "Captions"])
    expect(expert.locator("#screen .cr")).to_have_attribute("data-state", "reviewing")
    save_picture("review", expert)


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    expect.set_options(timeout=30_000)
    with tempfile.TemporaryDirectory() as folder, served(Path(folder)) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, locale="en")
        page.goto(address)
        open_the_sample(page)
        correct_a_label(page)
        reject_and_undo(page)
        answer_a_random_check(page)
        type_a_diagnosis(page)
        use_the_grid(page)
        see_how_good_the_labels_are(page)
        export(page, Path(folder))
        invite_an_expert(page, browser)


if __name__ == "__main__":
    main()
