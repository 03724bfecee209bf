"""Text typed on the Captions page reaches its own class, whatever the network does."""

import pytest
from playwright.sync_api import expect

from tests.browsing import Server
from tests.ui.delays import Delay, intercept, until


@pytest.fixture
def stored(job):
    """Describes two classes, and returns what reads their early and late texts."""
    job.source("dataset", "image,crop,disease\na.jpg,teff,blotch\nb.jpg,teff,smudge")
    describe(job, "teff,blotch,Flecks.\nteff,smudge,Soot.")
    return lambda: job.project.descriptions().fillna("")[["early", "late"]].values.tolist()


def describe(job, rows):
    job.project.import_descriptions(job.table("texts.csv", f"crop,problem,early\n{rows}"))


def opened(screen, text="Flecks."):
    screen.ready().go("Captions")
    early = screen.page.get_by_label("Early stage")
    expect(early).to_be_editable()  # unsaved text is shown before the server's has arrived
    expect(early).to_have_value(text)
    return early


def choose(screen, name):
    screen.page.get_by_label("Class", exact=True).click()
    screen.page.get_by_role("option", name=name).click()


@pytest.mark.parametrize("path", ["review", ""])
def test_a_late_answer_puts_no_text_under_another_class(stored, app, path):
    screen = app(path=path)
    early = opened(screen)
    slow = Delay(screen.page, "**/description?*smudge*")
    saving = Delay(screen.page, "**/describe")
    early.fill("Pale flecks.")
    choose(screen, "teff, smudge")
    slow.wait()
    expect(early).not_to_be_editable()
    expect(early).to_be_focused()
    expect(screen.saved).to_have_text("Saving…")
    choose(screen, "teff, blotch")
    expect(early).to_be_editable()
    expect(early).to_be_focused()
    slow.release()
    expect(early).to_have_value("Pale flecks.")
    early.fill("Pale  flecks, then streaks. ")
    saving.release()
    screen.settled()
    expect(early).to_have_value("Pale  flecks, then streaks. ")
    assert stored() == [["Pale flecks, then streaks.", ""], ["Soot.", ""]]


def test_a_class_chosen_with_enter_hands_the_keyboard_to_its_first_box(stored, app):
    screen = app()
    early = opened(screen)
    for typed in ("smudge", ""):
        screen.page.get_by_label("Class", exact=True).focus()
        screen.page.keyboard.type(f"{typed}\n")
        expect(early).to_be_focused()
        expect(early).to_have_value("Soot.")


def test_typed_text_outlasts_a_reload_a_lost_connection_and_a_restart(job, stored, visit):
    with Server(job.project.folder) as server:
        screen = visit(server.review_url)
        opened(screen).fill("Before a reload.")
        screen.page.reload()
        early = opened(screen, "Before a reload.")
        screen.settled()
        assert stored()[0] == ["Before a reload.", ""]

        server.kill()
        early.fill("While it was away.")
        screen.page.get_by_label("Late stage").fill("Streaks.")
        expect(screen.saved).to_have_text("⚠ 2 not saved yet")
        screen.page.close()
        server.start()
        screen = visit(server.review_url)
        opened(screen, "While it was away.")
        screen.settled()
        assert stored() == [["While it was away.", "Streaks."], ["Soot.", ""]]


@pytest.mark.parametrize(("choice", "kept"), [("Save mine instead", "Mine."), ("Drop mine", "<b>Theirs.")])
def test_an_edit_does_not_replace_one_that_its_author_has_not_seen(job, stored, app, choice, kept):
    screen = app()
    early = opened(screen)
    describe(job, "teff,blotch,<b>Theirs.")
    early.fill("Mine.")
    choose(screen, "teff, smudge")
    expect(screen.saved).to_have_text("⚠ 1 not saved yet")
    expect(screen.button("Show it")).to_be_visible()
    screen.page.reload()
    early = opened(screen, "Mine.")
    expect(screen.page.get_by_text("The saved text is: <b>Theirs.")).to_be_visible()
    assert (stored()[0][0], screen.faults()) == ("<b>Theirs.", [])
    screen.button(choice).click()
    screen.settled()
    expect(early).to_have_value(kept)
    assert stored()[0][0] == kept


def test_an_edit_sent_again_after_a_lost_reply_does_not_undo_a_later_one(job, stored, app):
    screen = app()
    early = opened(screen)

    def lose_reply(route):
        route.fetch()
        describe(job, "teff,blotch,Flecks.")
        route.abort()

    intercept(screen.page, "**/describe", lose_reply, times=1)
    early.fill("Mine.")
    screen.button("Save description").click()
    screen.settled()
    expect(early).to_have_value("Flecks.")
    assert [row.text for row in job.dump()["descriptions"]][2:] == ["Mine.", "Flecks."]


def test_half_an_emoji_is_saved_as_a_replacement_character(stored, app):
    screen = app()
    opened(screen).evaluate("(box) => { box.value = 'Pale \\ud83c'; box.dispatchEvent(new Event('input')); }")
    until(screen.page, lambda: stored()[0][0] == "Pale \ufffd")
