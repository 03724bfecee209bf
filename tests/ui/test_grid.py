from playwright.sync_api import expect


def test_odd_ones_are_picked_out_the_rest_accepted_with_one_key_and_all_undone_with_another(job, app, mine):
    job.rusty(30)
    screen = app().ready()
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
    assert {
        int(its.get_attribute("data-photo")) for its in tiles.and_(screen.page.locator("[aria-pressed=true]")).all()
    } == odd
    assert mine("verdict") == []


def test_a_photo_that_cannot_be_shown_is_not_accepted_and_a_lost_reply_doubles_nothing(job, app, mine):
    (job.rusty(3).folder / "1.jpg").unlink()
    screen = app().ready()
    screen.go("Grid")
    expect(screen.part("grid-accept-text")).to_have_text("Accept all 2")
    screen.page.route("**/grid/accept", lambda route: (route.fetch(), route.abort()), times=1)
    screen.press("Enter")
    expect(screen.part("grid-last")).to_contain_text("Press Enter to try again")
    screen.press("Enter")
    expect(screen.part("grid-last")).to_have_text("Accepted 2 as maize, rust")
    assert sorted(mine("image")) == [["0.jpg"], ["2.jpg"]]
