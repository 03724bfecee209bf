from playwright.sync_api import expect

from tests.browsing import Screen, Server
from tests.support import free_port
from tests.ui.delays import Delay


def role(screen, name):
    expect(screen.root).to_have_attribute("data-role", name)
    return screen.ready()


def gives_photos_back(response):
    """A refresh releases photos too, but asks for others in their place."""
    asked = response.url.endswith("/next") and response.request.post_data_json
    return asked and asked["released"] and not asked["limit"]


def choose(screen, **choices):
    screen.press("/")
    screen.select(choices)
    screen.press("Enter")


def test_nothing_of_a_blind_photo_reaches_the_browser_until_the_answer_is_committed(job, app, mine):
    job.source("council", "image,crop,disease,caption\nsecret/a.jpg,teff,rust,Hidden words.")
    screen, bodies = app(audit_share=1).ready(), []
    address, base = screen.page.url, f"/reviewer/{job.dump()['project'][0].uid}/"
    screen.page.goto("about:blank")  # a response to the page before could no longer be read
    screen.page.on("response", lambda reply: base in reply.url and bodies.append(reply))
    screen.page.goto(address)
    role(screen, "blind").press("i", "j", "1")
    screen.enter("c", "teff")
    screen.page.keyboard.type("smudge\n")
    sent = [reply.text() for reply in bodies if "json" in reply.headers["content-type"]]
    assert any('"role":"blind"' in body for body in sent)
    assert not any(word in body for body in sent for word in ("secret", "Hidden"))
    # The captions to choose from are those of every class in the vocabulary, and tell of no photo.
    assert not any("rust" in body for body in sent if '"usual":' not in body)
    screen.press("Enter")
    expect(role(screen, "answer").part("table")).to_contain_text("rust")
    expect(screen.field("disease")).to_have_value("smudge")
    screen.page.reload()
    expect(role(screen, "answer").part("notice")).to_contain_text("Your blind answer is saved: teff, smudge")
    screen.press("1", "Enter", "1")  # the last is the verdict on its caption
    screen.settled()
    assert mine("verdict", "disease", "blind") == [["accept", "rust", "teff, smudge"]]


def test_a_blind_answer_given_with_the_server_away_is_followed_up_when_it_is_back(job, visit, mine):
    job.rusty(3).project.settings(audit_share=1)
    with Server(job.project.folder) as server:
        screen = role(visit(server.review_url), "blind").has_fetched(3)
        server.kill()
        photo = screen.act("r", "5")
        expect(screen.part("notice")).to_contain_text("Your answer is kept")
        screen.press("Enter")  # as out of habit, which must decide nothing
        expect(screen.saved).to_have_text("⚠ 1 not saved yet")
        expect(screen.root).not_to_have_attribute("data-photo", str(photo))
        with screen.page.expect_response("**/cards?*") as proposals:
            server.start()
        screen.has_drawn(proposals.value)
        screen.settled()
        screen.act("s")
        screen.shows(photo)
        expect(screen.part("save-text")).to_have_text("Reject: not a plant")
        screen.press("Enter")
        screen.settled()
    assert mine("reason", "blind") == [["not a plant", "not a plant"]]


def test_a_filter_outlasts_a_reload_and_says_when_it_is_used_up(job, app, mine):
    job.usual()
    screen = app().ready()
    choose(screen, Crop="tomato", Split="train")
    screen.shows(job.card("a.jpg").photo)
    expect(screen.part("because")).to_contain_text("model disagrees")
    screen.act("Enter")
    screen.page.reload()
    expect(screen.part("filter")).to_contain_text("Only: tomato · train")
    screen.act("Enter")
    expect(screen.part("empty-title")).to_have_text("No more photos match the filter")
    screen.press("Enter")
    expect(screen.ready().field("crop")).to_have_value("apple")
    assert mine("image") == [["a.jpg"], ["b.jpg"]]


def test_random_checks_can_be_paused(job, app):
    job.rusty(9)
    screen = role(app(audit_share=1), "blind")
    screen.press("/")
    screen.dialog.get_by_label("Keep the random checks").uncheck()
    screen.button("Show these photos").click()
    expect(role(screen, "answer").part("filter")).to_contain_text("no random checks")


def test_only_the_caption_can_be_changed_when_it_is_reopened(job, app):
    job.rusty(2).decide("0.jpg", "somebody", disease="smut")
    screen = app().ready()
    choose(screen, Status="stale captions")
    expect(role(screen, "caption").field("disease")).to_be_disabled()
    expect(screen.part("stale")).to_contain_text("Written for maize, rust")
    screen.press("1", "r", "Enter")
    expect(screen.field("caption")).to_be_focused()  # Enter does not save it stale
    screen.press("Escape", "k", "Enter")
    screen.settled()
    assert list(job.final("0.jpg")[["disease", "caption_state"]]) == ["smut", "confirmed"]


def test_compare_shows_confirmed_photos_and_descriptions_of_each_candidate(job, app):
    job.usual().decide("b.jpg", "somebody", disease="septoria leaf spot")
    screen = app().ready()
    choose(screen, Crop="tomato")
    screen.shows(job.card("a.jpg").photo)
    screen.press("j")
    early, septoria = (screen.part("compare").locator("> div").nth(at) for at in (0, 1))
    expect(early).to_contain_text("None confirmed yet")
    expect(septoria).to_contain_text("model-written")
    assert septoria.get_by_role("img").bounding_box()["width"] == 200
    screen.page.get_by_role("tab", name="Grid").click()
    job.project.import_descriptions(job.table("texts.csv", "crop,disease,early\ntomato,early blight,Tiny targets."))
    screen.page.get_by_role("tab", name="Review").click()
    expect(early).to_contain_text("Tiny targets.")
    septoria.get_by_role("button").click()
    expect(screen.dialog).to_contain_text("Confirmed: tomato, septoria leaf spot")


def test_two_experts_differ_on_a_second_opinion_and_the_lead_settles_it(job, visit, browser):
    url = job.rusty(1).project.launch(port=free_port())
    with browser.new_context() as elsewhere:
        two = Screen(elsewhere.new_page())
        two.page.goto(f"{url}review")
        two.page.get_by_title("Review under another name").click()
        two.page.keyboard.type("Åsa Öberg\n")
        expect(two.page.locator(".cr-status")).to_contain_text("Åsa Öberg")
        two.ready().enter("d", "smudge")
        one = visit(url)
        expect(one.part("empty-title")).to_have_text("The rest are with other reviewers")
        two.press("o", "Enter")
        expect(two.part("empty-title")).to_have_text("You have done your part")
        expect(one.ready().part("because")).to_contain_text("asks for a second opinion")
        one.press("Enter")
        one.settled()
    one.go("Agreement")
    one.button("Settle").click()
    expect(role(one, "ruling").part("opinions")).to_contain_text("2Åsa Öbergmaize, smudge")
    expect(one.root).to_be_focused()
    one.press("2", "Enter")
    one.settled()
    assert list(job.final("0.jpg")[["status", "disease"]]) == ["settled", "smudge"]


def test_a_photo_on_its_way_when_the_name_is_changed_is_not_kept_for_the_old_name(job, visit):
    url = job.rusty(1).project.launch(port=free_port())
    screen = visit(f"{url}robots.txt")
    slow = Delay(screen.page, "**/next")
    screen.page.goto(f"{url}review")
    slow.wait()
    screen.page.get_by_title("Review under another name").click()
    screen.page.keyboard.type("Ann\n")
    slow.release()
    expect(screen.page.locator(".cr-status")).to_contain_text("Ann")
    screen.ready()


def test_skipped_random_checks_wait_until_the_end_and_are_then_offered_once(job, app):
    job.rusty(3)
    screen = role(app(audit_share=1), "blind")
    for _ in range(2):
        skipped = set()
        for _ in range(3):
            skipped.add(screen.act("s"))
            screen.settled()
        assert len(skipped) == 3
        expect(screen.part("go-on")).to_be_visible()
        screen.press("Enter")


def test_a_tab_on_another_page_holds_no_photo(job, app):
    job.rusty(3)
    screen = app(path="").ready()
    assert job.queue("other") == []
    with screen.page.expect_response(gives_photos_back):
        screen.go("Names")
    for _ in range(2):
        with screen.page.expect_response(lambda reply: "/pulse" in reply.url):
            screen.page.evaluate("announceProjectChange()")
    [kept] = job.deal("other").cards
    assert len(job.queue("third")) == 2
    screen.go("Review")
    expect(screen.root).not_to_have_attribute("data-photo", str(kept.photo))
    assert screen.photo != kept.photo


def test_an_idle_tab_holds_only_the_photo_on_screen(job, app):
    job.rusty(3)
    screen = app().ready()
    with screen.page.expect_response(gives_photos_back):
        screen.page.evaluate("{ const now = Date.now; Date.now = () => now() + 4 * 60_000; }")
    assert len(job.queue("other")) == 2
    with screen.page.expect_response(lambda reply: reply.url.endswith("/next")):
        screen.page.mouse.move(300, 300)
    assert job.queue("other") == []
