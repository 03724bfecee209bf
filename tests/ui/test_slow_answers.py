"""The pages of stock components, where an answer comes late or the server has started again."""

import shutil
from contextlib import suppress

from playwright.sync_api import expect

from tests.browsing import Server
from tests.scripted import vote
from tests.support import PASSWORD
from tests.ui.delays import Delay, until


def test_export_keeps_a_typed_seed_and_the_last_export_s_group(job, app, tmp_path):
    job.source("council", "image,crop,disease,farm\na.jpg,teff,rust,north\nb.jpg,teff,rust,south")
    job.project.export(tmp_path / "1", format="csv", include="all", group="farm", seed=3)
    screen = app().ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "export_page.as_last_time")
    screen.go("Export")
    slow.wait()
    page.get_by_text("New splits, links").click()
    page.get_by_label("Seed").fill("7")
    slow.release()
    expect(page.get_by_label("Group column")).to_have_value("farm")
    expect(page.get_by_label("Seed")).to_have_value("7")


def test_the_preview_is_of_the_form_as_it_stands(job, app):
    job.usual()
    screen = app().ready()
    page, first = screen.page, iter([True])
    handlers = job.project._running.blocks.fns

    def is_first_look(call):
        number = (call.post_data_json or {}).get("fn_index")
        return number is not None and handlers[number].name == "look" and next(first, False)

    slow = Delay(page, "**/gradio_api/**", is_first_look)
    screen.go("Export")
    slow.wait()
    page.get_by_label("All, with corrections").check()
    figures = page.locator("#preview .figures > div")
    with suppress(AssertionError):  # Gradio may or may not let the second request overtake the first
        expect(figures.first).to_be_visible(timeout=3000)
    slow.release()
    queue = job.project._running.blocks._queue
    until(page, lambda: not len(queue) and not any(queue.active_jobs))
    slow.wait_for_drawing()
    expect(figures).to_contain_text(["train2", "test2"])


def test_make_again_leaves_the_last_export_alone_and_replacing_is_allowed_once(job, app, tmp_path):
    job.usual().project.export(tmp_path / "first", format="csv", include="all")
    job.decide("a.jpg")
    screen = app().ready()
    page = screen.page
    screen.go("Export")
    page.get_by_label("New folder").fill(str(tmp_path / "second"))
    page.get_by_text("New splits, links").click()
    replace = page.get_by_label("Replace an earlier export")
    replace.check()
    page.get_by_text("Licences for the dataset card").click()
    page.get_by_label("Licence of photos").fill("CC-BY")
    page.get_by_role("button", name="Export", exact=True).click()
    expect(page.get_by_role("heading", name="Earlier exports 2")).to_be_visible()
    was_ticked, licence = replace.is_checked(), page.get_by_label("Licence of photos").input_value()
    second = (tmp_path / "second" / "checksums.txt").read_text()
    replace.check()
    page.get_by_role("heading", name="Earlier exports").click()
    page.get_by_role("button", name="Make again").last.click()
    expect(page.locator("#exported")).to_contain_text("Made export 1 again")
    assert (tmp_path / "second" / "checksums.txt").read_text() == second
    [again] = (job.project.folder / "exports").glob("*-export-1/labels.csv")
    assert again.read_text() == (tmp_path / "first" / "labels.csv").read_text()
    assert (was_ticked, licence) == (False, "CC-BY")


def test_models_offers_a_whole_export_and_keeps_what_is_typed_meanwhile(job, app, tmp_path):
    job.usual().project.export(tmp_path / "whole", format="llava", include="all")
    job.project.export(tmp_path / "replaced", format="four-head", include="all")
    job.decide("a.jpg", disease="leaf mold")
    shutil.rmtree(tmp_path / "replaced")
    job.project.export(tmp_path / "replaced", format="four-head", include="changed")
    screen = app().ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "models_page.suggest")
    screen.go("Models")
    slow.wait()
    page.get_by_text("Train a model").click()
    page.get_by_label("Folder for the model").fill("mine")
    slow.release()
    expect(page.get_by_label("The folder of a four-head")).to_have_value(str(tmp_path / "whole"))
    expect(page.get_by_label("LoRA", exact=True)).to_be_checked()
    expect(page.get_by_label("Folder for the model")).to_have_value("mine")


def test_settings_keep_what_is_typed_and_save_only_that(job, app):
    job.usual()
    screen = app(audit_share=0.2).ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "settings_form.read")
    screen.go("Data")
    screen.button("How photos are served").click()
    page.get_by_label("Experts on each photo").fill("3")
    slow.release()
    expect(page.get_by_label("Random checks, %")).to_have_value("20")
    expect(page.get_by_label("Experts on each photo")).to_have_value("3")
    job.project.settings(audit_share=0.5)
    screen.button("Save settings").click()
    expect(page.get_by_label("Random checks, %")).to_have_value("50")
    assert job.project.settings() == {"audit_share": 0.5, "overlap": 3}


def test_an_import_empties_its_own_settings_and_not_those_typed_for_the_next(job, app):
    job.usual()
    screen = app().ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "import_form.emptied")
    screen.go("Data")
    page.get_by_label("Folder or table").fill(str(job.table("more.csv", "image,disease\na.jpg,rust")))
    screen.button("other settings").click()
    name, crop = page.get_by_label("Of the source, or of the expert"), page.get_by_label("Of labels that name none")
    name.fill("first")
    crop.fill("teff")
    page.get_by_role("button", name="Import", exact=True).click()
    slow.wait()
    name.fill("second")
    slow.release()
    expect(crop).to_have_value("")
    expect(name).to_have_value("second")


def test_the_next_account_can_be_typed_while_one_is_added(job, app):
    job.usual().project.add_user("lead", password=PASSWORD)
    screen = app().sign_in("lead").ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "team_page.make")
    screen.go("Team")
    page.get_by_label("Account name").fill("Ann")
    page.get_by_label("A lead, who also").check()
    screen.button("Add account").click()
    slow.wait()
    page.get_by_label("Account name").fill("Ben")
    slow.release()
    expect(page.get_by_label("A lead, who also")).not_to_be_checked()
    expect(page.get_by_label("Account name")).to_have_value("Ben")


def test_a_member_who_was_unticked_stays_so_and_the_form_fits_the_last_task_chosen(job, app, provider):
    provider.seat(job.usual().project, one=vote(), two=vote())
    screen = app().ready()
    page = screen.page
    screen.go("Council")
    expect(page.get_by_role("checkbox", name="two")).to_be_checked()
    screen.go("Review")
    slow = Delay.of_handler(job, page, "council_page.<lambda>")
    screen.go("Council")
    slow.wait()
    page.get_by_role("checkbox", name="two").uncheck()
    slow.release()
    expect(page.get_by_role("checkbox", name="two")).not_to_be_checked()
    slow = Delay.of_handler(job, page, "council_page.fit")
    page.get_by_role("radio", name="Captions").check()
    slow.wait()
    page.get_by_role("radio", name="Scores").check()
    slow.release()
    expect(page.get_by_label("Only photos that experts have settled")).to_be_visible()


def test_the_report_follows_the_last_tick(job, app):
    job.voted().decide("vendor.jpg", "somebody")
    screen = app().ready()
    page = screen.page
    screen.go("Agreement")
    without = page.get_by_label("Leave out labels that fell back")
    without.check()
    expect(page.locator("#agreement")).to_contain_text("1 vendor fallback")
    slow = Delay.of_handler(job, page, "agreement_page.read")
    without.uncheck()
    slow.wait()
    without.check()
    slow.release()
    expect(page.locator("#agreement")).to_contain_text("1 vendor fallback")


def test_a_comparison_follows_the_last_choice(job, app):
    job.usual().decide("c.jpg")
    screen = app().ready()
    screen.go("Models")
    view = screen.page.locator("#comparison")
    slow = Delay.of_handler(job, screen.page, "comparison.choose")
    view.get_by_label("Later").select_option("model")
    slow.wait()
    view.get_by_label("Against").select_option("council")
    slow.release()
    # The attribute is the server's, so it says what the figures are of.
    expect(view.get_by_label("Against").locator("option[selected]")).to_have_attribute("value", "council")


def test_names_keeps_a_name_that_is_typed_before_the_list_arrives(job, app):
    job.usual()
    screen = app().ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "names_page.read")
    screen.go("Names")
    page.get_by_label("Name", exact=True).last.fill("apple")
    page.get_by_label("Rename to").check()
    page.get_by_label("Other name").fill("mal")
    slow.release()
    page.keyboard.type("us")
    screen.button("Apply").click()
    expect(page.locator("#changes")).to_contain_text("“apple” to “malus”")


def test_council_and_names_take_their_own_choices_after_a_restart(job, visit, provider):
    provider.seat(job.usual().project, one=vote(), two=vote())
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
