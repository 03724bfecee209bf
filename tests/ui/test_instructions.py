"""The lead's instructions, and a change of role in an open tab."""

import shutil

import pytest
from playwright.sync_api import expect

from reviewer.services import instructions
from reviewer.services.review import RefusedError
from reviewer_db.queries.instructions import ExamplePhoto, Instructions
from tests.support import PASSWORD
from tests.ui.delays import intercept, lose_reply

TEXT = "Look at <b>both</b> sides, ${6*7}.\nThen decide."


def ids(job):
    return {path: id for id, path in job.paths().items()}


def test_an_example_is_shown_only_while_settled_and_is_never_blind_for_its_reader(job):
    handle, key = job.usual().project._handle, job.decide("a.jpg", "lead")
    a, b = ids(job)["a.jpg"], ids(job)["b.jpg"]
    with pytest.raises(RefusedError, match="no longer settled"):
        instructions.save(handle, "lead", Instructions(0, TEXT, [ExamplePhoto(b, "")]))
    instructions.save(handle, "lead", Instructions(0, TEXT, [ExamplePhoto(a, "Rings")]))
    assert [example.photo for example in instructions.show(handle, "Ann", if_unread=False).examples] == [a]
    job.undo(key, "lead")
    assert instructions.show(handle, "Ben", if_unread=False).examples == []
    assert [example.diagnosis for example in instructions.draft(handle).current.examples] == [None]
    assert [(row.photo_id, row.blind) for row in job.dump()["handouts"]] == [(a, False)]


def test_a_photo_whose_copy_awaits_review_is_no_example(job):
    shutil.copy(job.photo("a.jpg"), job.folder / "copy.jpg")
    job.source("model", "image,crop,disease\na.jpg,apple,scab\ncopy.jpg,apple,scab")
    job.project.check()
    job.decide("a.jpg")
    assert instructions.draft(job.project._handle).candidates == []
    job.decide("copy.jpg")
    [(diagnosis, photos)] = instructions.draft(job.project._handle).candidates
    assert (diagnosis, set(photos)) == ("apple, scab", set(ids(job).values()))


def test_each_version_is_read_once_and_no_edit_overwrites_another(project):
    handle = project._handle
    assert instructions.draft(handle).current.text == ""
    for name in ("lead", "Ann"):
        project.add_user(name, password=PASSWORD)

    def unread():
        return [instructions.show(handle, name, if_unread=True).text for name in ("lead", "Ann")]

    assert [instructions.save(handle, "lead", Instructions(0, "One", [])) for _ in range(2)] == [1, 1]
    for text, refusal in (("Other", "Somebody else"), ("x" * 20_001, "Shorten")):
        with pytest.raises(RefusedError, match=refusal):
            instructions.save(handle, "lead", Instructions(0, text, []))
    assert unread() == ["", "One"]
    instructions.mark_read(handle, "Ann", 99)
    assert unread() == ["", ""]
    instructions.save(handle, "lead", Instructions(1, "Two", []))
    assert unread() == ["", "Two"]


def test_a_lead_writes_instructions_and_an_expert_reads_them(alike, app):
    for name in ("lead", "expert"):
        alike.project.add_user(name, password=PASSWORD)
    screen = app().sign_in("lead").ready()
    page = screen.page
    screen.go("Settings")
    screen.button("Instructions for your experts").click()
    page.get_by_label("What your experts should know").fill(TEXT)
    intercept(page, "**/instructions/save", lose_reply, times=1)
    screen.button("Save instructions").click()
    expect(page.locator("#instructions")).to_contain_text("The connection is lost")
    page.get_by_label("Add an example photo").select_option("apple, scab")
    screen.button("Add photo 1").click()
    page.get_by_label("What to notice").fill("<i>Olive</i> spots")
    screen.button("Save instructions").click()
    expect(page.locator("#instructions")).to_contain_text("✓ Saved")
    assert screen.faults() == []
    page.get_by_title("Your account").click()
    screen.button("Sign out").click()
    screen.sign_in("expert").ready()
    expect(screen.dialog).to_contain_text(f"{TEXT}apple, scab<i>Olive</i> spots")
    assert screen.faults() == []
    with page.expect_response("**/instructions/read"):
        screen.press("Enter")
    with page.expect_response("**/instructions/show") as asked:
        page.reload()
    assert (asked.value.json()["text"], len(alike.project.decisions())) == ("", 1)
    screen.act("!")
    expect(screen.dialog).to_contain_text(TEXT)


def test_a_change_of_role_reaches_an_open_tab(alike, app):
    alike.decide("0.jpg", "one")
    alike.decide("0.jpg", "two", disease="leaf mold")
    for name in ("lead", "expert"):
        alike.project.add_user(name, password=PASSWORD)
    screen = app().sign_in("expert").ready()
    alike.project.change_user("expert", role="lead")
    screen.page.get_by_role("link", name="All pages").click()
    screen.button("Settle them").click()
    expect(screen.root).to_have_attribute("data-role", "ruling")
    alike.project.change_user("expert", role="reviewer")
    expect(screen.page.get_by_role("tab")).to_have_text(["Review", "Grid", "Captions"])
    expect(screen.root).to_have_attribute("data-role", "answer")
