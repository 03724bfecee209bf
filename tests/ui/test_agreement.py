import json
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.experts import Expert, truth_of
from tests.ui.delays import Delay


def test_a_lead_reads_the_estimate_picks_a_precision_opens_a_cell_and_saves_the_report(job, plantdoc, data, app):
    Expert(plantdoc, truth_of(data / "plantdoc" / "published.csv")).review(200)
    plantdoc.check()  # or the app would, and change the figures while they are compared
    screen = app(audit_share=0.2).ready()
    page, figures = screen.page, plantdoc.report(precision=0.05)["sources"]["council"]["diagnosis"]
    screen.go("Agreement")
    card = page.locator('[data-estimate="council diagnosis"]')
    quote = "right on {estimate:.0%} of the 1,785 photos (95% interval {low:.0%} to {high:.0%})"
    expect(card).to_contain_text(quote.format(**figures))
    expect(page.locator('[data-source="council"][data-field="diagnosis"]')).to_be_hidden()
    expect(card).to_be_in_viewport()
    for way in ("reference", "learned"):
        whole, card = plantdoc.report()["quality"][way], page.locator(f'[data-quality="{way}"]')
        expect(card).to_contain_text("{estimate:.0%} right ({low:.0%} to {high:.0%})".format(**whole))
        expect(card).to_contain_text("About {wrong} wrong labels are left {wrong_low} to {wrong_high}".format(**whole))
    expect(page.locator("[data-curve] polyline")).to_be_in_viewport()
    screen.button("±5").click()
    expect(page.locator("[data-audit]")).to_contain_text(f"About {figures['more_audits']} more")

    with page.expect_download() as saving:
        screen.button("Save as JSON").click()
    assert json.loads(Path(saving.value.path()).read_text()) == plantdoc.report(precision=0.05)
    with page.expect_download() as saving:
        screen.button("Save as a page").click()
    assert f"{figures['more_audits']} more" in Path(saving.value.path()).read_text(encoding="utf-8")

    with page.expect_download() as saving:
        screen.button("Save for a paper").click()
    with zipfile.ZipFile(saving.value.path()) as archive:
        assert (
            "{estimate:.1%} (95% CI {low:.1%} to {high:.1%})".format(**figures) in archive.read("methods.md").decode()
        )
        assert {"progress.svg", "errors-found.svg", "errors-found.csv"} < set(archive.namelist())

    page.get_by_text("What is mistaken for what").click()
    cell = page.locator(".matrix .mixed button").first
    _, proposed, final = json.loads(cell.get_attribute("data-cell"))
    cell.click()
    expect(page.locator(".cr-browse-tiles img")).to_have_count(int(cell.text_content()))
    page.locator(".cr-browse-tiles a").last.click()
    screen.button("Rule on the review screen").click()
    expect(screen.part("opinions")).to_contain_text(", ".join(final))
    expect(screen.part("table")).to_contain_text(proposed[1])
    expect(screen.part("opinions")).to_be_visible()


def test_the_report_follows_the_last_tick(job, app):
    job.voted().decide("vendor.jpg", "somebody")
    screen = app().ready()
    page = screen.page
    screen.go("Agreement")
    without = page.get_by_label("Leave out labels that an outside service gave")
    without.check()
    expect(page.locator("#agreement")).to_contain_text("1 from an outside service")
    slow = Delay.of_handler(job, page, "agreement.read")
    without.uncheck()
    slow.wait()
    without.check()
    slow.release()
    expect(page.locator("#agreement")).to_contain_text("1 from an outside service")


def test_the_page_does_not_wait_for_the_learners_figures(job, app):
    job.rusty(12).decide("0.jpg", "somebody", disease="smut")
    screen = app().ready()
    slow, figures = Delay.of_handler(job, screen.page, "agreement.read_stopping"), screen.page.locator("#agreement")
    screen.go("Agreement")
    slow.wait()
    expect(figures).to_contain_text("of 12 photos reviewed")
    expect(figures).to_contain_text("Working out how right the dataset is")
    slow.release()
    expect(figures).to_contain_text("How many wrong labels are left is not known yet.")
