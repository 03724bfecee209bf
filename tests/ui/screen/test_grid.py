import pytest
from playwright.sync_api import expect

from tests.ui.delays import intercept, lose_reply, lose_request
from tests.ui.typist import type_steadily


def test_odd_ones_are_picked_out_the_rest_accepted_with_one_key_and_all_undone_with_another(job, app, mine):
    job.rusty(30)
    screen = app(path="").ready()
    screen.go("Grid")
    expect(screen.part("grid-accept-text")).to_have_text("Accept all 18")
    tiles = screen.page.locator(".cr-tile")
    tiles.nth(2).click()
    screen.press("ArrowDown", "Space")
    odd = {int(tiles.nth(at).get_attribute("data-photo")) for at in (2, 8)}
    screen.press("Enter")
    expect(screen.part("grid-accept-text")).to_have_text("Accept all 12")
    assert mine("served", "verdict") == [["grid", "accept"]] * 16
    screen.press("u")
    expect(screen.part("grid-accept-text")).to_have_text("Accept the other 16")
    picked = tiles.and_(screen.page.locator("[aria-pressed=true]")).all()
    assert {int(tile.get_attribute("data-photo")) for tile in picked} == odd
    assert mine("verdict") == []


def test_a_photo_that_cannot_be_shown_is_not_accepted_and_a_lost_reply_doubles_nothing(job, app, mine):
    (job.rusty(3).folder / "1.jpg").unlink()
    screen = app().ready()
    screen.go("Grid")
    expect(screen.part("grid-accept-text")).to_have_text("Accept all 2")
    intercept(screen.page, "**/grid/accept", lose_reply, times=1)
    screen.press("Enter")
    expect(screen.part("grid-last")).to_have_text("Accepted 2 as maize, rust")
    assert sorted(mine("image")) == [["0.jpg"], ["2.jpg"]]


def open_grid(app):
    screen = app().ready()
    screen.go("Grid")
    expect(screen.part("grid-accept-text")).to_have_text("Accept all 18")
    return screen


def test_a_grid_that_was_sent_offline_cannot_be_picked_from_and_arrives_after_a_reload(job, app, mine):
    job.rusty(30)
    screen = open_grid(app)
    intercept(screen.page, "**/grid/accept", lose_request)
    screen.page.locator(".cr-tile").first.click()
    screen.press("Enter")
    expect(screen.saved).to_have_text("⚠ 1 not saved yet")
    expect(screen.part("grid-last")).to_contain_text("Not saved yet")
    expect(screen.page.locator(".cr-tile")).to_have_count(0)
    screen.page.reload()
    screen.page.unroute("**/grid/accept")
    screen.settled()
    assert (len(mine("image")), len(job.dump()["skips"])) == (17, 1)


def test_an_undo_whose_reply_is_lost_withdraws_one_grid(job, app, mine):
    job.rusty(60)
    screen = open_grid(app)
    for left in (42, 24):
        screen.press("Enter")
        expect(screen.page.locator(".cr-status")).to_contain_text(f"{left} left✓")
        expect(screen.part("grid-accept-text")).to_have_text("Accept all 18")
    intercept(screen.page, "**/grid/undo", lose_reply, times=1)
    screen.press("u")
    expect(screen.part("grid-last")).to_have_text("Undone: 18 accepted, 0 odd")
    assert len(mine("image")) == 18


def test_a_label_that_is_chosen_while_a_sheet_loads_is_shown_next(job, app):
    rows = "".join(f"{n}.jpg,maize,{'rust' if n < 20 else 'smut'}\n" for n in range(23))
    job.source("council", f"image,crop,disease\n{rows}")
    screen, held = open_grid(app), []
    intercept(screen.page, "**/grid/next", lambda route: held.append(route), times=1)
    with screen.page.expect_request("**/grid/next"):
        screen.press("Enter")
    screen.part("grid-label").select_option(label="maize, smut (3 left)")
    held[0].continue_()
    expect(screen.part("grid-accept-text")).to_have_text("Accept all 3")
    expect(screen.part("grid-question")).to_contain_text("smut")


def test_a_label_that_is_chosen_offline_never_heads_the_old_tiles(job, app):
    rows = "".join(f"{n}.jpg,maize,{'rust' if n < 18 else 'smut'}\n" for n in range(20))
    job.source("council", f"image,crop,disease\n{rows}")
    screen = open_grid(app)
    intercept(screen.page, "**/grid/next", lose_request)
    screen.part("grid-label").select_option(label="maize, smut (2 left)")
    expect(screen.part("tiles")).to_contain_text("The connection is lost")
    expect(screen.page.locator(".cr-tile")).to_have_count(0)
    screen.page.unroute("**/grid/next")
    expect(screen.part("grid-accept-text")).to_have_text("Accept all 2")


def test_a_typed_word_undoes_no_grid_and_an_undo_that_failed_is_the_one_tried_again(job, app, mine):
    job.rusty(60)
    screen = open_grid(app)
    screen.page.locator(".cr-tile").first.click()
    for left in (43, 25):
        screen.press("Enter")
        expect(screen.page.locator(".cr-status")).to_contain_text(f"{left} left✓")
        expect(screen.part("grid-accept-text")).to_have_text("Accept all 18")
    type_steadily(screen.page, "unsure of this\n")
    intercept(screen.page, "**/grid/undo", lambda route: route.fulfill(status=500), times=2)
    screen.part("grid-undo").click()
    expect(screen.part("grid-last")).to_contain_text("The server failed")
    assert len(mine("image")) == 35
    screen.part("grid-undo").click()
    expect(screen.part("grid-last")).to_have_text("Undone: 18 accepted, 0 odd")


def test_a_double_enter_saves_one_sheet_and_an_undo_straight_after_it_is_not_lost(job, app, mine):
    job.rusty(40)
    screen = open_grid(app)
    held = []
    intercept(screen.page, "**/grid/next", lambda route: held.append(route), times=1)
    with screen.page.expect_request("**/grid/next"):
        screen.press("Enter", "Enter")
    screen.part("grid-undo").click()
    assert len(mine("image")) == 18
    held[0].continue_()
    expect(screen.part("grid-last")).to_have_text("Undone: 18 accepted, 0 odd")
    assert mine("image") == []


def doubted(job):
    """The council calls twelve photos early blight. Experts have sided with two models on six, which leaves six."""
    for name, disease in {"council": "early blight", "model": "late blight", "other-model": "late blight"}.items():
        rows = "".join(f"{n}.jpg,tomato,{disease},0.{6 if name == 'council' else 9}\n" for n in range(12))
        job.source(name, f"image,crop,disease,confidence\n{rows}")
    for n in range(6):
        job.decide(f"{n}.jpg", "somebody", disease="late blight")


def open_corrections(job, app, **options):
    doubted(job)
    screen = app(**options).ready()
    screen.go("Grid")
    expect(screen.part("grid-accept-text")).to_have_text("Relabel all 6 as late blight")
    return screen


def test_a_sheet_that_corrects_says_so_and_its_marks_outlast_a_reload_and_an_undo(job, app, mine):
    screen = open_corrections(job, app)
    expect(screen.part("grid-kind")).to_have_text("→ Relabel")
    expect(screen.part("grid-question")).to_contain_text(
        "These 6 were called tomato, early blight and look like tomato, late blight."
    )
    screen.press("ArrowRight", "Space", "ArrowRight", "1", "ArrowRight", "d")
    screen.page.keyboard.type("sunscald")
    assert screen.faults() == []
    screen.press("Enter", "Enter")
    marks, action = screen.page.locator(".cr-tile-mark:visible"), screen.part("grid-accept-text")
    expected = ["✕ Odd one", "✓ early blight", "→ sunscald"]
    expect(marks).to_have_text(expected)
    assert screen.faults() == []
    screen.page.reload()
    screen.ready().go("Grid")
    expect(action).to_have_text("Relabel the other 3 as late blight, and save 2 as marked")
    screen.press("Enter")
    expect(screen.part("grid-last")).to_have_text(
        "Relabelled 4; accepted 1 as tomato, early blight; 1 will come up on the Review page"
    )
    saved = [["accept", "early blight"], *[["revise", "late blight"]] * 3, ["revise", "sunscald"]]
    assert sorted(mine("verdict", "disease")) == saved
    screen.page.reload()
    screen.ready().go("Grid")
    expect(screen.part("tiles")).to_contain_text("free for the grid")
    screen.press("u")
    expect(action).to_have_text("Relabel the other 3 as late blight, and save 2 as marked")
    assert (sorted(marks.all_inner_texts()), mine("verdict")) == (sorted(expected), [])


@pytest.mark.parametrize("words", ["1st leaf\n", "dark spots here\n", "pale 1\n", "looks 2 me\n"])
def test_a_typed_word_marks_no_tile_and_saves_no_sheet(job, app, mine, words):
    screen = open_corrections(job, app)
    screen.press("ArrowRight")
    type_steadily(screen.page, words)
    screen.press("Escape")
    expect(screen.dialog).to_have_count(0)
    expect(screen.part("grid-accept-text")).to_have_text("Relabel all 6 as late blight")
    assert mine("verdict") == []


def test_by_touch_one_answer_covers_the_copies_but_for_one_that_is_left_out(job, app, mine):
    job.project.import_labels(job.many(4))
    job.project.check()
    job.decide("council/0.jpg", job.store.reviewer(), disease="late blight")
    screen = app(viewport={"width": 390, "height": 800}, has_touch=True, color_scheme="dark").ready()
    screen.go("Grid")
    expect(screen.page.locator(".cr-tile-frame")).to_have_text("→ late blightYou called a copy late blight3 copies")
    screen.button("see its copies").tap()
    screen.dialog.get_by_role("checkbox").first.tap()
    assert screen.faults() == []
    screen.dialog.get_by_label("Pest").tap()
    screen.dialog.get_by_label("Pest").fill("leaf nibbler")
    screen.dialog.get_by_role("option").first.tap()
    screen.button("Mark as tomato, leaf nibbler").tap()
    expect(screen.button("see its copies")).to_have_text("2 of 3 copies")
    screen.button("Save 2 as marked").tap()
    expect(screen.part("grid-last")).to_contain_text("Relabelled 2 as tomato, leaf nibbler; 1 will come up")
    assert mine("disease", "pest") == [["late blight", None], *[["none", "leaf nibbler"]] * 2]


def test_a_sheet_in_the_outbox_with_only_the_released_fields_is_saved_and_counts_only_what_is_new(job, app, mine):
    job.rusty(30)
    screen = open_grid(app)
    job.decide(job.paths()[1], job.store.reviewer())
    body = {"key": "old", "diagnosis": {"crop": "maize", "problem": "rust"}, "accepted": [1, 2, 3], "odd": []}
    action = {"route": "grid/accept", "body": body, "photo": 0, "photos": [1, 2, 3], "role": "answer", "done": 3}
    screen.page.evaluate(
        """async (action) => {
          const { uid, reviewer } = await (await fetch("reviewer/session")).json();
          const name = `crop-reviewer:${uid}:${encodeURIComponent(reviewer.toLowerCase())}:act:000000001:old`;
          localStorage.setItem(name, JSON.stringify(action));
        }""",
        action,
    )
    expect(screen.part("grid-last")).to_have_text("Accepted 2 as maize, rust; you had decided 1 already")
    assert len(mine("image")) == 3


def test_the_next_person_at_this_browser_gets_the_sheet_that_was_open(job, app):
    job.rusty(19)
    screen = open_grid(app)
    screen.page.locator(".cr-status button[title]").last.click()
    screen.dialog.get_by_role("textbox").fill("Amina")
    with screen.page.expect_response("**/grid/next") as dealt:
        screen.button("Review as").click()
    assert len(dealt.value.json()["tiles"]) == 18
    screen.button("Accept all 18").click()
    expect(screen.part("grid-accept-text")).to_have_text("Accept it")


def test_on_a_phone_large_tiles_come_before_the_button_and_a_reload_keeps_the_tab(job, app):
    job.rusty(30)
    screen = app(viewport={"width": 360, "height": 640}, has_touch=True).ready()
    screen.go("Grid")
    tiles, says = screen.page.locator(".cr-tile"), screen.part("grid-accept-text")
    expect(says).to_have_text("Accept all 18")
    tiles.first.tap()
    expect(says).to_have_text("Accept the other 17")
    screen.page.reload()
    expect(screen.page.get_by_role("tab", selected=True)).to_have_text("Grid")
    expect(says).to_have_text("Accept the other 17")
    assert tiles.first.bounding_box()["height"] > 150
    expect(says).not_to_be_in_viewport()
    screen.part("grid-accept").tap()
    expect(says).to_have_text("Accept all 12")
    expect(tiles.first).to_be_in_viewport(ratio=1)
    expect(screen.part("grid-last")).to_be_in_viewport()
