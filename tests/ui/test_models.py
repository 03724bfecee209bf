import shutil

from playwright.sync_api import expect

from tests import tiny
from tests.support import free_port
from tests.ui.answers import answered
from tests.ui.delays import Delay

PATIENTLY = {"timeout": 120_000}


def test_one_button_labels_a_folder_that_no_project_holds_yet(job, visit, classifier, tmp_path):
    job.project.close()
    job.project.__init__(tmp_path / "new")
    screen = visit(job.project.launch(port=free_port()), at=None)
    page = screen.page
    with answered(page):
        page.get_by_role("link", name="Label with a model").click()
    screen.button("Predict").click()
    expect(page.locator("#job")).to_contain_text("Choose a folder of them")
    for file in job.folder.glob("*.csv"):
        file.unlink()
    page.get_by_label("New photos").fill(str(job.folder))
    page.get_by_label("Model", exact=False).and_(page.locator("input")).first.fill(str(classifier))
    screen.button("Predict").click()
    expect(screen.button("Predict")).to_be_disabled()
    expect(page.locator("#job")).to_contain_text("has labels for 32 photos", **PATIENTLY)
    screen.go("Review")
    expect(screen.ready().root).to_contain_text("classifier")


def test_a_trainer_trains_stops_resumes_predicts_and_compares(job, app, backbone, tmp_path):
    tiny.coloured(job).source(
        "old",
        "image,crop,disease\n" + "".join(f"{c}-{n}.jpg,<b>maize,rust\n" for c in range(4) for n in (0, 1)),
        kind="model",
    )
    screen = app().ready()
    screen.go("Export")
    screen.page.get_by_label("Train a classifier").check()
    screen.page.get_by_label("All, with corrections").check()
    screen.page.get_by_label("New folder").fill(str(tmp_path / "export"))
    screen.page.get_by_role("button", name="Export", exact=True).click()
    expect(screen.page.locator("#exported")).to_contain_text("Exported to", **PATIENTLY)
    screen.go("Models")
    page, status, view = screen.page, screen.page.locator("#job"), screen.page.locator("#comparison")
    expect(view.locator("[data-basis]")).to_contain_text("the labels of dataset are taken as right")
    page.get_by_text("Train a model").click()
    expect(page.get_by_label("The folder of a four-head")).to_have_value(str(tmp_path / "export"))
    page.get_by_label("Start from").fill(str(backbone))
    page.get_by_label("Folder for the model").fill(str(tmp_path / "new"))
    train = page.get_by_role("button", name="Train", exact=True)
    train.click()
    expect(status).to_contain_text("Finding the model")
    screen.button("Stop").click()
    expect(status).to_contain_text("Stopped", **PATIENTLY)
    train.click()
    expect(status.locator("progress")).to_be_visible()
    page.reload()
    screen.ready().go("Models")
    expect(status).to_contain_text("Saved the model", **PATIENTLY)
    expect(status).to_contain_text("Press Predict to bring it back for review.")
    expect(page.locator("#curve polyline")).to_be_visible()
    expect(page.get_by_label("A folder, or an id")).to_have_value(str(tmp_path / "new"))
    screen.button("Predict").click()
    expect(status).to_contain_text("new, version 1, has labels for 32 photos", **PATIENTLY)
    expect(view.get_by_label("Later")).to_have_value("new")
    expect(view.locator("[data-verdict]")).to_contain_text("new is better than old: +100.0 points")
    view.get_by_text("Got better").click()
    expect(view.locator("[data-changed=better] a").first).to_contain_text("was <b>maize, rust")
    expect(view.locator("img").first).to_have_js_property("naturalWidth", 64)


def test_models_offers_a_whole_export_and_keeps_what_is_typed_meanwhile(job, app, tmp_path):
    job.usual().project.export(tmp_path / "whole", format="llava", include="all")
    job.project.export(tmp_path / "replaced", format="four-head", include="all")
    job.decide("a.jpg", disease="leaf mold")
    shutil.rmtree(tmp_path / "replaced")
    job.project.export(tmp_path / "replaced", format="four-head", include="changed")
    screen = app().ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "models.suggest")
    screen.go("Models")
    slow.wait()
    page.get_by_text("Train a model").click()
    page.get_by_label("Folder for the model").fill("mine")
    slow.release()
    expect(page.get_by_label("The folder of a four-head")).to_have_value(str(tmp_path / "whole"))
    expect(page.get_by_label("LoRA", exact=True)).to_be_checked()
    expect(page.get_by_label("Folder for the model")).to_have_value("mine")


def test_a_comparison_follows_the_last_choice(job, app):
    job.usual().decide("c.jpg")
    screen = app().ready()
    screen.go("Models")
    view = screen.page.locator("#comparison")
    slow = Delay.of_handler(job, screen.page, "comparison.choose")
    view.get_by_label("Later").select_option("model")
    slow.wait()
    view.get_by_label("Against").select_option("")
    slow.release()
    # The attribute is the server's, so it says what the figures are of.
    expect(view.get_by_label("Against").locator("option[selected]")).to_have_attribute("value", "")
