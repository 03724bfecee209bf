import pytest
from playwright.sync_api import expect

from tests.browsing import Server
from tests.support import free_port
from tests.ui.delays import Delay, intercept, lose_reply

pytestmark = pytest.mark.usefixtures("alike")


def is_refresh(response):
    return response.url.endswith("/next") and response.request.post_data_json["released"]


def test_a_double_click_or_a_held_key_is_one_decision_on_the_photo_shown(job, app, mine):
    order = job.queue()
    screen = app()
    screen.ready().has_fetched(9)
    screen.part("save").dblclick()
    screen.ready()
    for _ in range(5):
        screen.page.keyboard.down("Enter")
    screen.settled()
    assert mine("image") == [[order[0]], [order[1]]]


def test_keys_do_nothing_while_the_next_photo_is_not_on_screen(app, mine):
    screen = app()
    first = screen.photo
    screen.has_fetched_all()
    others = Delay(screen.page, "**/photos/**", lambda request: f"/photos/{first}/" not in request.url)
    screen.page.reload()
    screen.act("Enter", "Enter", "Enter", "r", "1")
    screen.settled()
    assert len(mine("verdict")) == 1
    others.release()
    assert screen.photo != first


def test_a_lost_reply_is_retried_without_doubling(job, app):
    screen, is_lossy = app().ready(), True
    intercept(screen.page, "**/decide", lambda route: lose_reply(route) if is_lossy else route.fallback())
    screen.press("Enter")
    expect(screen.saved).to_contain_text("1 not saved yet")
    is_lossy = False  # only now, because the next try can follow the first at once
    screen.settled()
    assert len(job.dump()["decisions"]) == 2  # with somebody's


def test_a_second_tab_is_told_and_keeps_its_input(app, visit, mine):
    one = app()
    two = visit(one.page.url)
    photo = one.photo
    two.shows(photo)
    two.enter("d", "leaf mold")
    one.act("Enter")
    one.settled()
    two.press("Enter")
    expect(two.saved).to_contain_text("1 not saved yet")
    assert mine("disease") == [["early blight"]]
    two.page.reload()
    while two.photo != photo:
        two.press("s")
    expect(two.part("notice")).to_contain_text("already decided this photo in another tab")
    expect(two.field("disease")).to_have_value("leaf mold")
    two.press("Enter")
    two.settled()
    assert mine("disease") == [["leaf mold"]]


def test_closing_the_tab_resumes_at_the_same_photo_with_its_unfinished_form(app, visit, mine):
    screen = app()
    first = screen.act("Enter")
    skipped = screen.act("s")
    photo, url = screen.photo, screen.page.url
    screen.enter("d", "leaf mold")
    screen.settled()
    screen.page.close()
    screen = visit(url)
    screen.shows(photo)
    expect(screen.field("disease")).to_have_value("leaf mold")
    for earlier in (skipped, first):
        screen.press("u")
        screen.shows(earlier)
    screen.settled()
    assert mine("verdict") == []


def test_work_done_with_the_server_down_stops_plainly_and_arrives_from_a_later_tab(job, visit, mine):
    with Server(job.project.folder) as server:
        screen = visit(server.review_url).has_fetched(9)
        server.kill()
        for _ in range(9):
            screen.act("Enter")
        screen.press(*["Enter"] * 3)
        expect(screen.part("empty-title")).to_have_text("Waiting for the connection")
        expect(screen.saved).to_have_text("⚠ 9 not saved yet")
        screen.page.close()
        server.start()
        visit(server.url).ready().settled()
    assert mine("verdict") == [["accept"]] * 9


def test_what_the_release_left_in_the_browser_is_sent_and_resumed(job, visit, mine):
    """The names and shapes below are those that it wrote."""
    url = job.project.launch(port=free_port())
    decided, skipped, unfinished = (job.card(f"{number}.jpg") for number in range(3))
    label = {"crop": "tomato", "disease": "leaf mold", "pest": None, "further": []}
    label |= {"stage": None, "severity": None, "caption": None}
    written_for = {"crop": "tomato", "problem": "early blight"}
    form = {"label": label, "captionFor": written_for, "captionReason": None, "probable": True, "second": False}
    form |= {"note": "Offline", "checks": {}}
    body = {"key": "1-2-3-4", "photo": decided.photo, "basis": vars(decided.basis), "replaces": None, "label": label}
    body |= {"caption_for": written_for, "caption_reason": None, "probable": True, "role": "answer", "reason": None}
    body |= {"asks_second": False, "note": "Offline", "checks": [], "seconds": 4.5}
    decision = {"route": "decide", "body": body, "photo": decided.photo, "role": "answer", "done": 1, "form": form}
    skip = {"route": "skip", "body": {"key": "5-6-7-8", "photo": skipped.photo}, "photo": skipped.photo}
    stored = {
        "act:000000001:1-2-3-4": {**decision, "words": "revised to tomato, leaf mold"},
        "act:000000002:5-6-7-8": {**skip, "role": "answer", "done": 0},
        f"draft:{unfinished.photo}": {
            "own": None,
            "role": "answer",
            "form": {**form, "note": "Half done", "captionReason": "partial match"},
        },
        "place": {"photo": unfinished.photo, "role": "answer", "own": None, "field": "note"},
        "correction": {"from": {**label, "disease": "early blight"}, "to": form},
    }
    items = {f"crop-reviewer:{job.dump()['project'][0].uid}:%C3%A5sa:{name}": value for name, value in stored.items()}
    screen = visit(f"{url}robots.txt")
    for name, value in {**items, "crop-reviewer:browser:name": {"name": "Åsa"}}.items():
        screen.page.evaluate("([name, value]) => localStorage.setItem(name, JSON.stringify(value))", [name, value])
    screen.page.goto(f"{url}review")
    screen.shows(unfinished.photo)
    screen.settled()
    expect(screen.field("note")).to_have_value("Half done")
    expect(screen.part("source-captions")).to_contain_text("partly visible")
    expect(screen.part("repeat")).to_contain_text("Repeat: tomato, leaf mold")
    assert mine("reviewer", "image", "disease", "note", "probable") == [["Åsa", "0.jpg", "leaf mold", "Offline", True]]
    assert job.queue("Åsa", skipped=True) == ["1.jpg"]


def test_skipped_photos_are_offered_at_the_end_and_all_done_reads_differently(app):
    screen = app()
    skipped = screen.act("s")
    for _ in range(11):
        screen.act("Enter")
    expect(screen.part("empty-title")).to_have_text("Only skipped photos are left")
    screen.press("Enter")
    screen.shows(skipped)
    screen.press("Enter")
    expect(screen.part("empty-title")).to_have_text("Every photo is reviewed")


def test_a_source_imported_meanwhile_appears_without_losing_an_open_form(job, app):
    screen = app().ready()
    screen.enter("n", "Half done")
    # An import is several transactions, so a refresh can also come before the new labels are in.
    with screen.page.expect_response(
        lambda response: is_refresh(response) and "leaf mold" in response.text()
    ) as refresh:
        job.source("gpt-4", "image,crop,disease\n" + "".join(f"{n}.jpg,tomato,leaf mold\n" for n in range(12)))
    screen.has_drawn(refresh.value)
    expect(screen.field("note")).to_have_value("Half done")
    screen.press("Enter")
    expect(screen.page.locator(".cr-source")).to_have_count(3)


def test_an_import_elsewhere_never_swaps_the_photo_on_screen(job, app):
    screen = app()
    photo = screen.photo
    with screen.page.expect_response(is_refresh) as refresh:
        job.project.import_labels(job.many(300, "more"))
    screen.has_drawn(refresh.value)
    assert job.card(job.queue()[0]).photo != photo == screen.photo


def test_it_works_where_the_browser_blocks_storage(app, mine):
    screen = app().ready()
    screen.page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    screen.page.reload()
    screen.act("Enter")
    screen.settled()
    assert mine("verdict") == [["accept"]]


def test_a_rejection_refused_in_a_second_tab_comes_back_as_a_rejection(app, visit, mine):
    one = app()
    two = visit(one.page.url)
    photo = two.photo
    one.act("2", "Enter")
    one.settled()
    two.press("r", "5")
    expect(two.part("last")).to_contain_text("not saved")
    two.act("s")
    two.shows(photo)
    expect(two.part("notice")).to_contain_text("It stands revised to tomato, septoria leaf spot")
    expect(two.part("save-text")).to_have_text("Reject: not a plant")
    two.press("Enter")
    two.settled()
    assert mine("verdict", "reason") == [["reject", "not a plant"]]


def test_a_note_outlasts_a_skip_and_a_reload_leaves_the_keyboard_in_its_field(app, mine):
    screen = app().ready()
    screen.enter("n", "Ask")
    skipped = screen.act("s")
    expect(screen.part("last")).to_contain_text("Skipped. Your note was not sent")
    screen.ready().press("e")
    screen.page.reload()
    expect(screen.field("caption")).to_be_focused()
    screen.press("Escape")
    for _ in range(11):
        screen.act("Enter")
    screen.button("Review the 1 skipped").click()
    screen.shows(skipped)
    expect(screen.field("note")).to_have_value("Ask")


def test_a_page_opened_with_the_server_away_fills_in_when_it_is_back_without_a_reload(job, visit):
    with Server(job.project.folder) as server:
        screen = visit(server.url).ready()
        screen.page.evaluate("window.same = true")
        server.kill()
        screen.press("Enter")
        screen.go("Agreement")
        expect(screen.page.locator(".cr-status")).to_contain_text("Offline")
        server.start()
        expect(screen.page.locator("[data-progress]")).to_contain_text("accepted, 0 revised, 0 rejected")
        for _ in range(2):  # the screen asks every two seconds, and Gradio would have reloaded by then
            screen.page.wait_for_event("response", lambda response: "/pulse" in response.url)
        assert screen.page.evaluate("window.same")


def test_half_an_emoji_is_saved(app, mine):
    screen = app().ready()
    screen.press("n")
    screen.field("note").evaluate("(box) => { box.value = 'Cut \\ud83d'; box.dispatchEvent(new Event('input')); }")
    screen.press("Enter", "Enter")
    screen.settled()
    assert mine("note") == [["Cut \ufffd"]]


def test_a_decision_that_the_server_fails_on_is_set_aside_with_its_input_and_the_others_go_on(app, mine):
    screen = app().ready()
    intercept(
        screen.page,
        "**/decide",
        lambda route: route.fulfill(status=500) if "Poison" in route.request.post_data else route.fallback(),
    )
    screen.enter("n", "Poison")
    failed = screen.act("Enter")
    expect(screen.part("last")).to_contain_text("not saved")
    screen.act("Enter")
    screen.shows(failed)
    expect(screen.part("notice")).to_contain_text("The server failed on this one")
    expect(screen.field("note")).to_have_value("Poison")
    expect(screen.page.locator(".cr-status")).to_contain_text("2 done · 11 left⚠ 1 not saved yet")
    screen.field("note").fill("Mended")
    screen.press("Enter", "Enter")
    screen.settled()
    assert mine("note") == [[None], ["Mended"]]


def test_nothing_is_set_aside_while_the_server_fails_on_everything(app, mine):
    screen = app().ready()
    intercept(screen.page, "**/reviewer/**", lambda route: route.fulfill(status=500))
    screen.press("Enter")
    expect(screen.page.locator(".cr-status")).to_contain_text("Server trouble")
    screen.page.unroute("**/reviewer/**")
    screen.settled()
    assert mine("verdict") == [["accept"]]
