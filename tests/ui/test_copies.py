from PIL import ImageOps
from playwright.sync_api import expect

from tests.photos import backgrounds
from tests.ui.answers import open_whole

ODD = "<b>${6*7}.jpg"


def test_a_lead_sees_a_group_says_that_it_holds_no_copies_and_takes_that_back(job, data, app):
    photo = backgrounds.field(data)
    for name, image in {"a.jpg": photo, "b.jpg": ImageOps.flip(photo), ODD: ImageOps.mirror(photo)}.items():
        image.save(job.folder / name)
    job.source("lab", f"image,disease\na.jpg,rust\nb.jpg,rust\n{ODD},rust")
    job.project.check()
    screen = app().ready()
    open_whole(screen, "Data")
    section = screen.page.locator("#copies")
    section.get_by_text("1 group").click()
    expect(section.locator("img").first).to_have_js_property("naturalWidth", 480)
    assert screen.faults() == []
    section.locator(".members > div", has_text=ODD).get_by_role("button", name="Not a copy").click()
    expect(section.locator(".message")).to_contain_text(f"{ODD} is not a copy")
    assert list(job.project.copies().image) == ["a.jpg", "b.jpg"]

    job.project.undo_separation()  # in another window
    section.get_by_role("button", name="These are not copies").click()
    expect(section.locator(".message")).to_contain_text("has changed since it was shown")
    expect(section.locator("img")).to_have_count(3)
    section.get_by_role("button", name="These are not copies").click()
    expect(section.locator("img")).to_have_count(0)
    assert job.project.copies().empty
    section.get_by_role("button", name="Undo").click()
    expect(section.locator("img")).to_have_count(3)
    assert len(job.project.copies()) == 3
