import re
from collections import Counter

import pandas as pd
from playwright.sync_api import expect

import reviewer
from tests.browsing import Screen, Server
from tests.experts import Expert
from tests.support import Job, read_csv
from tests.ui.answers import open_whole

DISPUTES = 3


def figures(place):
    """An estimate, and the two ends of its range."""
    return [int(percent) / 100 for percent in re.findall(r"(\d+)%", place.inner_text().replace("95% interval", ""))[:3]]


def test_a_lead_goes_from_a_folder_and_two_spreadsheets_to_a_report(from_wheel, home, data, truth, visit, browser):
    for name in ("council", "model"):
        pd.read_csv(data / "plantdoc" / f"{name}.csv").to_excel(home / f"{name}.xlsx", index=False)
    truth = {image.removeprefix("images/"): diagnosis for image, diagnosis in truth.items()}

    with Server("review-project", [from_wheel / "reviewer"], home) as server:
        screen = visit(server.url, at=None)
        page = screen.page
        page.get_by_role("link", name="Import a folder").click()
        screen.bring_in(data / "plantdoc" / "images", "with 1,785 new photos")
        for name in ("council", "model"):
            screen.bring_in(home / f"{name}.xlsx", f"Imported 1,785 labels as source {name}")
        expect(page.locator("#contents tr", has_text="✓ its labels")).to_contain_text("council")

        open_whole(screen, "Team")
        screen.make_first_account("lead")
        open_whole(screen.sign_in("lead"), "Team")
        expect(page.get_by_role("switch", name="Let my network in")).not_to_be_checked()
        links = {name: screen.invite(name) for name in ("first", "second", "third")}
        for name, link in links.items():
            with browser.new_context() as elsewhere:
                theirs = Screen(elsewhere.new_page())
                theirs.page.goto(link)
                expect(theirs.choose_password().ready().page.locator(".cr-status")).to_contain_text(name)

        # The three are simulated. On the photos that two of them answer, one names another crop.
        with reviewer.open(home / "review-project") as project:
            for name in links:
                Expert(project, truth, name, ahead=1).review(300)
            project.settings(audit_share=0, overlap=2)
            far_back = set(project.queue(order="audit").image.iloc[200:])  # where no open tab holds a lease
            doubled = [image for image in project.queue().image.iloc[200:] if image in far_back][:DISPUTES]
            job = Job(project, home)
            for image in doubled:
                job.decide(image, "first", crop=truth[image][0], disease=truth[image][1])
                job.decide(image, "second", crop="teff", disease="rust")

        screen.go("Agreement")
        screen.button("Settle").click()
        for _ in doubled:
            expect(screen.root).to_have_attribute("data-role", "ruling")
            photo = screen.photo
            screen.part("opinions").get_by_role("button", name="first").click()
            screen.button("Save as my ruling").click()
            expect(screen.root).not_to_have_attribute("data-photo", str(photo))
        expect(screen.part("empty-title")).to_have_text("No disputes are left")
        screen.go("Agreement")
        expect(page.get_by_role("button", name="Settle")).to_have_count(0)
        with page.expect_download() as saving:
            screen.button("Save as a page").click()
        saving.value.save_as(home / "sent.html")

    photos, right = Counter(), Counter()
    for row in read_csv(data / "plantdoc" / "council.csv"):
        photos[row["crop"]] += 1
        right[row["crop"]] += truth[row["image"].removeprefix("images/")] == (row["crop"], row["disease"])
    with browser.new_context(offline=True, java_script_enabled=False) as without_the_tool:
        sent = without_the_tool.new_page()
        sent.goto((home / "sent.html").as_uri())
        estimate, low, high = figures(sent.locator('[data-estimate="council diagnosis"]'))
        assert low <= round(right.total() / photos.total(), 2) <= high < low + 0.12  # as the page rounds it
        assert low < estimate <= high  # with every wrong label found, no higher rate is possible
        rows = sent.locator('[data-section="crops"][data-source="council"] [data-crop]').all()
        crops = {row.locator("th").inner_text(): figures(row) for row in rows}
    assert set(crops) == set(photos)
    known = {crop: shown for crop, shown in crops.items() if len(shown) == 3}
    assert list(known) == sorted(known, key=lambda crop: known[crop][0])
    shares = {crop: round(right[crop] / photos[crop], 2) for crop in known}  # as the page rounds them
    missed = [crop for crop, (_, low, high) in known.items() if not low <= shares[crop] <= high]
    assert len(known) >= 5
    assert len(missed) <= 1, missed  # each range holds 95 times in 100
    assert known["tomato"][0] < estimate - 0.1
    with reviewer.open(home / "review-project") as project:
        final = project.labels().set_index("image").loc[doubled]
    assert [(row.status, row.crop, row.disease) for row in final.itertuples()] == [
        ("settled", *truth[image]) for image in doubled
    ]
