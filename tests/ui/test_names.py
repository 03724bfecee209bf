from playwright.sync_api import expect

from tests.ui.delays import Delay, wait_for_drawing


def test_the_vote_split_is_shown_and_a_number_takes_a_member_s_diagnosis(job, app, mine):
    job.voted().decide("agreed.jpg", "somebody")
    job.decide("vendor.jpg", "somebody")
    screen = app().ready()
    expect(screen.part("table")).to_contain_text("teff 2/3")
    expect(screen.part("table")).to_contain_text("no consensus")
    expect(screen.part("table")).to_contain_text("3 smudge 1/3")
    screen.act("3", "Enter")
    screen.settled()
    assert mine("crop", "disease") == [["teff", "smudge"]]
    screen.go("Agreement")
    rate = screen.page.locator('[data-source="votes"][data-field="diagnosis"]')
    expect(rate).to_contain_text("2 of 2")
    expect(rate).to_contain_text("1 no consensus")
    screen.page.get_by_label("Leave out labels that an outside service gave").check()
    expect(rate).to_contain_text("1 from an outside service")


def test_typing_a_synonym_finds_the_project_s_name(job, app):
    job.source("council", "image,crop,disease\na.jpg,tomato,rust\nb.jpg,maize,rust")
    job.decide("b.jpg", "somebody")
    screen = app().ready()
    screen.enter("c", "corn")
    expect(screen.field("crop")).to_have_value("maize")


def test_the_lead_merges_renames_and_undoes_and_the_screen_follows(job, app):
    job.source("council", "image,crop,disease\na.jpg,faba bean,rust\nb.jpg,faba bean,rust")
    job.source("model", "image,crop,disease\na.jpg,fava bean,rust")
    screen = app().ready()
    page = screen.page
    screen.go("Names")
    page.locator("#suggested").get_by_role("button", name="Merge").click()
    expect(page.locator("#changes")).to_contain_text("Merged “fava bean” into “faba bean”")
    page.get_by_label("Find a name").fill("fava")
    expect(page.locator("#names tbody tr").first).to_contain_text("fava bean")
    page.locator("#names").get_by_role("button", name="Change").first.click()
    expect(page.get_by_label("Name", exact=True).last).to_have_value("faba bean")
    page.get_by_label("Rename to").check()
    page.get_by_label("Other name").fill("<b>broad</b> bean")
    screen.button("Apply").click()
    expect(page.locator("#changes")).to_contain_text("to “<b>broad</b> bean”")
    screen.go("Review")
    expect(screen.field("crop")).to_have_value("<b>broad</b> bean")
    screen.go("Names")
    page.locator("#changes").get_by_role("button", name="Undo").first.click()
    expect(page.locator("#renamed")).to_contain_text("Undone")
    assert job.project.labels("model").crop.tolist() == ["faba bean"]


def test_tab_closes_a_list_of_names_and_a_refusal_gives_the_page_s_own_advice(job, app):
    job.usual()
    screen = app().ready()
    page = screen.page
    screen.go("Names")
    healthy = page.locator("#names tbody tr", has=page.get_by_role("rowheader", name="healthy", exact=True))
    expect(healthy).to_contain_text("built-in name, used for apple")
    expect(healthy.get_by_role("button")).to_have_count(0)
    for box, name in (("Name", "tomatoe"), ("Other name", "tomato")):
        page.get_by_label(box, exact=True).last.click()
        page.keyboard.type(name, delay=100)  # Gradio handles each key a frame late
        wait_for_drawing(page)
        screen.press("Tab")
    screen.button("Apply").click()
    expect(page.locator("#renamed")).to_have_text("There is no name 'tomatoe'. Look for it under “Find a name”.")
    expect(page.locator("ul[role=listbox]:visible")).to_have_count(0)


def test_names_keeps_a_name_that_is_typed_before_the_list_arrives(job, app):
    job.usual()
    screen = app().ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "names.read")
    screen.go("Names")
    page.get_by_label("Name", exact=True).last.fill("apple")
    page.get_by_label("Rename to").check()
    page.get_by_label("Other name").fill("mal")
    slow.release()
    page.keyboard.type("us")
    screen.button("Apply").click()
    expect(page.locator("#changes")).to_contain_text("“apple” to “malus”")
