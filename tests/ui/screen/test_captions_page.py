"""The Captions page edits a caption for all its photos, and loses no edit."""

from playwright.sync_api import expect

from tests.ui.delays import intercept, lose_request, until

OLD, NEW = "Orange pustules.", "Orange <b>rust</b> pustules."


def opened(screen):
    screen.ready().go("Captions")
    expect(screen.page.locator(".cr-caption-photos button").first).to_be_visible()
    return screen.page.locator("#shared-caption")


def test_a_text_is_edited_for_all_but_the_photo_that_it_does_not_fit(job, app):
    job.rusty(4)
    screen = app()
    page, box = screen.page, opened(screen)
    expect(page.get_by_label("Class", exact=True)).to_have_value("maize, rust")
    box.fill(NEW)
    page.locator(".cr-caption-photos button").first.focus()
    screen.page.keyboard.press("ArrowRight")
    screen.page.keyboard.press("Space")
    page.reload()
    expect(opened(screen)).to_have_value(NEW)
    expect(page.get_by_role("button", name="Save for 3 photos, and pick out 1")).to_be_enabled()
    box.press("Control+Enter")
    expect(page.locator(".cr-texts button")).to_have_text([f"maize, rust3 photos{NEW}"])
    assert [job.card(f"{n}.jpg").start.label.caption for n in range(4)] == [NEW, OLD, NEW, NEW]
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(page.locator(".cr-texts button")).to_have_text([f"maize, rust4 photos{OLD}"])


def test_an_edit_of_a_text_that_has_changed_is_kept_and_a_phrase_is_replaced_after_its_preview(job, app):
    job.rusty(3)
    screen = app()
    page, box = screen.page, opened(screen)
    job.project.edit_captions("Orange", "Brown")
    box.fill(NEW)
    box.press("Control+Enter")
    expect(page.locator(".cr-captions-page > [role=alert]")).to_contain_text(
        "has changed that caption since you saw it"
    )
    page.get_by_role("button", name="Compare it with the class's caption").click()
    expect(page.get_by_text("It was: Brown pustules.")).to_be_visible()
    expect(box).to_have_value(NEW)
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Find and replace").click()
    page.get_by_label("Find", exact=True).fill("pustules")
    page.get_by_label("Replace with").fill("spots")
    page.get_by_role("button", name="Replace on 3 photos").click()
    expect(box).to_have_value("Brown spots.")
    assert job.project.caption_edits().new.tolist() == ["Brown", "spots"]


def test_a_second_press_saves_nothing_and_an_edit_that_another_tab_sent_frees_the_box(job, app):
    job.rusty(3)
    screen, held = app(), []
    page, box = screen.page, opened(screen)
    intercept(page, "**/captions?*", lambda route: held.append(route), times=1)
    box.fill(NEW)
    box.press("Control+Enter")
    expect(page.get_by_text("Saved the shared edit.")).to_be_visible()
    expect(page.locator(".cr-caption-actions .cr-primary")).to_be_disabled()
    until(page, lambda: held)
    held[0].continue_()
    intercept(page, "**/captions/edit", lose_request)
    box.fill("Brown spots.")
    box.press("Control+Enter")
    page.context.new_page().goto(page.url)
    expect(page.locator(".cr-texts button")).to_contain_text("Brown spots.")
    expect(box).to_be_editable()
