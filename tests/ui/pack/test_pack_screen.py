"""A pack as its expert uses it: opened from disk, with no server."""

import json
from datetime import datetime, timedelta

from playwright.sync_api import expect

from reviewer.services import instructions
from reviewer_db.queries.instructions import ExamplePhoto, Instructions
from tests.support import free_port
from tests.ui.delays import intercept, lose_reply
from tests.ui.pack.conftest import PackScreen

MARKUP = "</script><!--<script><img src=x onerror=alert(1)> {data}"


def test_all_that_an_expert_does_in_a_pack_reaches_the_project(job, make_pack, open_pack, context, tmp_path, mine):
    job.source("council", "image,crop,disease,caption\n" + "".join(f"{n}.jpg,maize,rust,{MARKUP}\n" for n in range(5)))
    job.decide("4.jpg", "somebody")
    job.project.settings(audit_share=0)
    job.project.add_tag("watermark")
    screen = open_pack(context, make_pack(4))
    page, paths = screen.page, job.paths()
    expect(screen.dialog).to_contain_text("4 photos for amina")
    screen.start()
    expect(screen.field("caption")).to_have_value(MARKUP)
    expect(page.get_by_role("tab").or_(screen.part("filter")).locator("visible=true")).to_have_count(0)
    assert screen.faults() == []
    screen.press("j")
    expect(screen.part("compare").locator("img")).to_have_js_property("naturalWidth", 64)
    screen.press("z")
    expect(screen.part("zoom")).to_contain_text("%")

    screen.press("[")
    expect(screen.part("tags")).to_have_text("watermark")
    amended = screen.accept()
    skipped = screen.act("s")
    rejected = screen.act("r", "1")
    expect(screen.send).to_have_text("Send back (3 new)")
    page.reload()
    screen.ready().press("u")
    screen.shows(rejected)
    screen.act("r", "5")
    screen.press("h")
    screen.dialog.get_by_text("Accepted: maize, rust").click()
    screen.shows(amended)
    screen.enter("d", "smudge")
    screen.accept()
    job.project.import_labels(screen.send_back(tmp_path))
    expect(screen.send).to_have_text("Send back")
    assert len(mine("verdict")) == 2

    accepted = screen.accept()
    screen.button("Review the 1 skipped").click()
    screen.shows(skipped)
    screen.enter("n", MARKUP)
    screen.accept()
    expect(screen.part("empty-title")).to_have_text("You have reviewed every photo in this pack")
    job.project.import_labels(screen.send_back(tmp_path, page.locator(".cr-empty .cr-send")))
    assert {image: rest for image, *rest in mine("image", "verdict", "reason", "note")} == {
        paths[amended]: ["revise", None, None],
        paths[rejected]: ["reject", "not a plant", None],
        paths[accepted]: ["accept", None, None],
        paths[skipped]: ["accept", None, MARKUP],
    }
    assert job.project.tags().photos.tolist() == [1]


def test_instructions_show_their_photos_and_checked_questions_come_back(job, make_pack, open_pack, context, tmp_path):
    job.asked().source("other", "image,crop,disease\nexample.jpg,rice,blast\n")
    job.decide("example.jpg", "lead")
    examples = [ExamplePhoto(id, MARKUP) for id, path in job.paths().items() if path.endswith("example.jpg")]
    instructions.save(job.project._handle, "lead", Instructions(0, MARKUP, examples))
    job.project.settings(audit_share=0)
    screen = open_pack(context, make_pack(2))
    screen.dialog.locator(".cr-main").click()
    expect(screen.dialog).to_contain_text(MARKUP)
    expect(screen.dialog.locator("img")).to_have_js_property("naturalWidth", 64)
    screen.press("Escape")
    screen.ready().press("q", "e")
    screen.page.keyboard.type(" Severe.")
    screen.press("Enter", "ArrowDown", "x", "y")
    screen.accept()
    expect(screen.part("questions-mark")).to_have_text("2 to check")
    screen.act("a", "Enter")
    expect(screen.send).to_have_text("Send back (2 new)")
    job.project.import_labels(screen.send_back(tmp_path))
    assert sorted(job.project.labels(questions=True).state) == ["confirmed"] * 4 + ["corrected", "dropped"]


def test_two_tabs_two_packs_a_moved_file_and_a_past_date_lose_nothing(job, make_pack, open_pack, context, tmp_path):
    job.rusty(6)
    file, other_file = make_pack(3), make_pack(3, "other.html", another=True)
    first = open_pack(context, file).start()
    second = open_pack(context, file).start()
    first.accept()
    expect(second.counts).to_have_text("1 done · 2 left")
    second.page.evaluate("dispatchEvent(new Event('focus'))")
    second.shows(first.photo)
    second.enter("n", "From the second tab")  # which keeps the photo on its screen
    contested = first.accept()
    first.settled()
    second.accept()
    second.accept()
    second.shows(contested)
    expect(second.part("notice")).to_contain_text("You changed this photo in another tab")
    other = open_pack(context, other_file).start()
    expect(other.counts).to_have_text("0 done · 3 left")

    context.clock.set_fixed_time(datetime.now() + timedelta(days=400))
    moved = open_pack(context, file.rename(tmp_path / "moved.html"))
    expect(moved.dialog).to_contain_text("Your work still counts")
    expect(moved.start().counts).to_have_text("3 done · 0 left")
    assert len(json.loads(moved.send_back(tmp_path).read_bytes())["actions"]) == 3


def test_without_storage_it_says_so_and_goes_on_from_a_result(job, make_pack, open_pack, context, tmp_path):
    job.rusty(6)
    file = make_pack(3)
    context.add_init_script(
        "for (const name of ['localStorage', 'indexedDB'])"
        "  Object.defineProperty(window, name, { get() { throw new DOMException('', 'SecurityError'); } });"
    )
    screen = open_pack(context, file)
    expect(screen.dialog).to_contain_text("Your work may be lost when you close this window")
    screen.start().accept()
    expect(screen.kept).to_have_text("⚠ Send back before closing")
    following, result = screen.photo, screen.send_back(tmp_path)

    again = open_pack(context, file)
    again.choose("Go on from a file", file)
    expect(again.dialog).to_contain_text("That is not a result file")
    for _ in range(2):
        again.choose("Go on from a file", result)
        expect(again.dialog).to_contain_text("The work in that file is here now")
    again.start().shows(following)
    expect(again.counts).to_have_text("1 done · 2 left")
    other = open_pack(context, make_pack(3, "other.html", another=True))
    other.choose("Go on from a file", result)
    expect(other.dialog).to_contain_text("That file belongs to another pack")


def test_with_scripts_off_or_cut_short_it_says_how_to_open_it(job, make_pack, open_pack, browser, context):
    job.rusty(1)
    file = make_pack(1)
    with browser.new_context(java_script_enabled=False) as without_scripts:
        expect(open_pack(without_scripts, file).page.get_by_text("with JavaScript on").first).to_be_visible()
    file.write_bytes(file.read_bytes().partition(b'"cards"')[0])
    expect(open_pack(context, file).page.get_by_text("ask for the file again").first).to_be_visible()


def test_an_expert_takes_photos_and_drops_the_result_on_the_screen(job, visit, open_pack, context, tmp_path, mine):
    url = job.rusty(30).project.launch(port=free_port())
    online = PackScreen(visit(f"{url}review").page).ready()
    online.page.get_by_title("Review under another name").click()
    intercept(online.page, "**/packs/take", lose_reply, times=1)
    for _ in range(2):
        with online.page.expect_download() as download:
            online.button("Take 300 photos with me").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    assert len(job.project.packs()) == 1

    offline = open_pack(context, file).start()
    offline.accept()
    online.choose("Hand in a result file", offline.send_back(tmp_path))
    expect(online.page.locator(".cr-status")).to_contain_text("1 done")
    online.press("Escape")
    offline.accept()
    online.page.evaluate(
        """(text) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([text], "result.json"));
          document.querySelector(".cr-review").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        json.dumps(json.loads(offline.send_back(tmp_path).read_bytes()), sort_keys=True),  # as an editor may leave it
    )
    expect(online.page.locator(".cr-status")).to_contain_text("2 done")
    assert mine("verdict") == [["accept"], ["accept"]]
