from playwright.sync_api import expect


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
    screen.page.route("**/grid/accept", lambda route: (route.fetch(), route.abort()), times=1)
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
    screen.page.route("**/grid/accept", lambda route: route.abort())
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
    screen.page.route("**/grid/undo", lambda route: (route.fetch(), route.abort()), times=1)
    screen.press("u")
    expect(screen.part("grid-last")).to_have_text("Undone: 18 accepted, 0 odd")
    assert len(mine("image")) == 18


def test_a_label_that_is_chosen_offline_never_heads_the_old_tiles(job, app):
    rows = "".join(f"{n}.jpg,maize,{'rust' if n < 18 else 'smut'}\n" for n in range(20))
    job.source("council", f"image,crop,disease\n{rows}")
    screen = open_grid(app)
    screen.page.route("**/grid/next", lambda route: route.abort())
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
    screen.page.keyboard.type("unsure of this\n")
    screen.page.route("**/grid/undo", lambda route: route.fulfill(status=500), times=2)
    screen.part("grid-undo").click()
    expect(screen.part("grid-last")).to_contain_text("The server failed")
    assert len(mine("image")) == 35
    screen.part("grid-undo").click()
    expect(screen.part("grid-last")).to_have_text("Undone: 18 accepted, 0 odd")
