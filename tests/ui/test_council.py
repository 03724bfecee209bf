import signal
import threading

import pytest
from playwright.sync_api import expect

from tests.browsing import Server
from tests.scripted import vote
from tests.ui.answers import answered, open_whole
from tests.ui.delays import Delay, until

PATIENTLY = {"timeout": 60_000}


@pytest.fixture
def as_if_in_the_background():
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("as_if_in_the_background")
def test_a_lead_estimates_sends_stops_and_finishes_a_council(job, app, provider):
    job.usual()
    screen = app().ready()
    open_whole(screen, "Council")
    page, status, release = screen.page, screen.page.locator("#asking"), threading.Event()
    expect(page.locator("#members")).to_contain_text("Add a member")
    provider.set_members(
        job.project, one=vote(disease="<b>zebra"), two=lambda _: release.wait(60) and vote(disease="<b>zebra")
    )
    screen.go("Data")
    screen.go("Council")
    page.get_by_label("Budget").fill("ten")
    screen.button("Estimate").click()
    expect(status).to_contain_text("'ten' is not a number")
    page.get_by_label("Budget").fill("")
    screen.button("Estimate").click()
    expect(status).to_contain_text("Photos and text go to: this machine.", **PATIENTLY)
    page.get_by_label("How many photos").fill("3")
    expect(screen.button("Send 8 requests")).to_be_hidden()
    screen.button("Estimate").click()
    expect(screen.button("Send 6 requests")).to_be_visible(**PATIENTLY)
    assert not provider.seen
    screen.button("Send 6 requests").click()
    expect(status).to_contain_text("Asking: 3 of 6", **PATIENTLY)
    screen.button("Stop").click()
    expect(status).to_contain_text("Stopping. Waiting up to")
    release.set()  # the slow reply comes in the time that a stopped run still waits
    expect(status).to_contain_text("Stopped.", **PATIENTLY)
    screen.button("Estimate").click()
    screen.button("Send 2 requests").click()
    expect(status).to_contain_text("kept as given: <b>zebra", **PATIENTLY)
    assert len(provider.seen) == 6


def test_send_starts_the_estimate_on_its_own_screen_and_only_once(job, app, visit, provider):
    provider.set_members(job.usual().project, one=vote())
    first = app().ready()
    second = visit(first.page.url).ready()
    for screen, limit in ((first, "1"), (second, "3")):
        screen.page.bring_to_front()
        screen.go("Council")
        screen.page.get_by_label("How many photos").fill(limit)
        screen.button("Estimate").click()
        expect(screen.page.locator("#asking")).to_contain_text(f"Send {limit} request", **PATIENTLY)
    page, status = first.page, first.page.locator("#asking")
    page.bring_to_front()
    with page.expect_request(lambda call: '"ticket"' in (call.post_data or "")) as sent:
        first.button("Send 1 request").click()
    expect(status).to_contain_text("has votes on 1 photo", **PATIENTLY)
    assert "has been sent already" in page.request.post(sent.value.url, data=sent.value.post_data_json).text()
    assert (len(provider.seen), len(job.project.jobs().query("kind == 'council'"))) == (1, 1)


def test_an_estimate_comes_into_sight_and_only_for_the_form_as_it_is(job, app, provider):
    provider.set_members(job.usual().project, one=vote(), two=vote())
    screen = app().ready()
    page, status = screen.page, screen.page.locator("#asking")
    open_whole(screen, "Council")

    with answered(page):
        slow = Delay.of_handler(job, page, "council.estimate")
        screen.button("Estimate").click()
        slow.wait()
        page.get_by_role("checkbox", name="two").uncheck()
        slow.release()
    expect(status).to_be_hidden()

    slow = Delay.of_handler(job, page, "council.estimate")
    screen.button("Estimate").click()
    slow.wait()
    page.get_by_label("How many photos").fill("3")
    expect(status).to_be_hidden()
    screen.button("Estimate").click()
    expect(status).to_contain_text("Estimating")
    slow.release()
    expect(screen.button("Send 3 requests")).to_be_in_viewport(ratio=1, **PATIENTLY)


def test_an_expert_edits_descriptions_which_guide_captions_and_show_in_compare(job, app, provider):
    job.source("dataset", "image,crop,disease\na.jpg,teff,blotch\nb.jpg,teff,smudge")
    job.project.settings(audit_share=0)
    provider.set_members(job.project, one={"caption": "Grey ears."})
    screen = app().ready()
    screen.go("Captions")
    page = screen.page
    expect(page.get_by_label("Class", exact=True)).to_have_value("teff, blotch")
    page.get_by_label("Early stage").fill("<i>Pale</i> flecks.")
    page.get_by_label("Class", exact=True).click()
    page.get_by_role("option", name="teff, smudge").click()
    expect(page.locator("#description-saved")).to_contain_text("Saved the description of teff, blotch.")
    expect(page.get_by_label("Early stage")).to_have_value("")
    page.get_by_label("Late stage").fill("<i>Sooty</i> ears.")
    screen.button("Save description").click()
    expect(page.locator("#description-saved")).to_contain_text("teff, smudge")
    rows = job.project.descriptions().fillna("")[["early", "late"]].values.tolist()
    assert rows == [["<i>Pale</i> flecks.", ""], ["", "<i>Sooty</i> ears."]]
    screen.go("Council")
    page.get_by_role("radio", name="Captions").check()
    expect(page.get_by_label("Only captions that")).to_be_visible()
    screen.button("Estimate").click()
    screen.button("Send 2 requests").click()
    expect(page.locator("#asking")).to_contain_text("has captions for 2 photos", **PATIENTLY)
    assert all("<i>" in request.text for request in provider.seen)
    screen.go("Review")
    expect(screen.ready().field("caption")).to_have_value("Grey ears.")
    screen.part("comparing").click()
    expect(screen.part("compare")).to_contain_text("</i>")


def test_the_agreement_page_sets_each_judge_against_the_experts(job, app, provider):
    rows = "".join(f"{n}.jpg,teff,smudge,Text {n % 2}\n" for n in range(12))
    job.source("council", f"image,crop,disease,caption\n{rows}")
    job.project.settings(audit_share=0)
    provider.set_members(
        job.project, sharp=lambda seen: {"clarity": 9, "relevance": 9 - 7 * int(seen.given["caption"][-1])}
    )
    job.project.judge("captions")
    for n in range(11):
        job.decide(f"{n}.jpg", **{"caption": "Better."} if n % 2 else {})
    screen = app().ready()
    screen.go("Agreement")
    screen.page.get_by_text("The judges against the experts").click()
    expect(screen.page.locator('[data-judge="sharp"]')).to_contain_text("1.00")


def test_a_member_who_was_unticked_stays_so_and_the_form_fits_the_last_task_chosen(job, app, provider):
    provider.set_members(job.usual().project, one=vote(), two=vote())
    screen = app().ready()
    page = screen.page
    screen.go("Council")
    expect(page.get_by_role("checkbox", name="two")).to_be_checked()
    screen.go("Review")
    slow = Delay.of_handler(job, page, "council.offer")
    screen.go("Council")
    slow.wait()
    page.get_by_role("checkbox", name="two").uncheck()
    slow.release()
    expect(page.get_by_role("checkbox", name="two")).not_to_be_checked()
    slow = Delay.of_handler(job, page, "council.fit")
    page.get_by_role("radio", name="Captions").check()
    slow.wait()
    page.get_by_role("radio", name="Scores").check()
    slow.release()
    expect(page.get_by_label("Only photos that experts have settled")).to_be_visible()


def test_council_and_names_take_their_own_choices_after_a_restart(job, visit, provider):
    provider.set_members(job.usual().project, one=vote(), two=vote())
    with Server(job.project.folder) as server:
        screen = visit(server.url).ready()
        page = screen.page
        screen.go("Names")
        page.locator("#names").get_by_role("row", name="apple").get_by_role("button", name="Change").first.click()
        expect(page.get_by_label("Name", exact=True).last).not_to_have_value("")
        screen.go("Council")
        page.get_by_role("checkbox", name="two").uncheck()
        page.get_by_text("More settings").click()
        page.get_by_label("Fallback where they tie").click()
        page.get_by_role("option", name="model").click()
        server.kill()
        server.start()
        screen.button("Estimate").click()
        expect(page.locator("#asking")).to_contain_text("Send 4 requests", timeout=40_000)
        screen.go("Names")
        page.get_by_label("Rename to").check()
        page.get_by_label("Other name").fill("malus")
        screen.button("Apply").click()
        until(page, lambda: "malus" in job.project.labels("council").to_csv())
