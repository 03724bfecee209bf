"""Columns such as a farmer's name stay out of reports and reviewers' browsers. The farmers here are invented."""

import json
import re
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from reviewer import ReviewerError
from tests.support import PASSWORD, free_port, run
from tests.ui.delays import Delay

PRIVATE = re.compile("wanjiru|otieno|0700-|36\\.8219", re.IGNORECASE)


@pytest.fixture
def farms(job):
    """Twelve photos of one farmer's leaves, and three of another's fruit."""
    rows = ["Wanjiru,0700-1,36.8219,Kenya,leaf,H614"] * 12 + ["Otieno,0700-2,36.8219,Kenya,fruit,H513"] * 3
    lines = "".join(f"{n}.jpg,maize,rust,{row}\n" for n, row in enumerate(rows))
    job.source("council", "image,crop,disease,farmer,phone,gps,country,plant part,Seed variety\n" + lines)
    job.project.settings(audit_share=0)
    return job


def review(job, count=15):
    job.sheet("image,crop,disease\n" + "".join(f"{n}.jpg,maize,rust\n" for n in range(count)), "Annika")


def groups(report):
    return {(row["by"], row["value"]): row["n"] for row in report["tables"]["groups"]}


def test_a_report_groups_by_no_person_or_place_and_by_nothing_under_ten_photos(farms, tmp_path):
    review(farms)
    farms.project.columns(show="farmer")
    usual = {("crop", "maize"): 15, ("disease", "maize, rust"): 15, ("plant part", "leaf"): 12}
    assert groups(farms.project.report()) == usual
    farms.project.report_html(tmp_path / "r.html")
    assert not re.search(PRIVATE.pattern + "|kenya", (tmp_path / "r.html").read_text(encoding="utf-8").lower())
    asked = json.loads(run(farms.project.folder, "report", "--json", "--by", "Farmer").stdout)
    assert groups(asked) == usual | {("farmer", "Wanjiru"): 12}
    assert "Otieno" in set(farms.project.agreement("groups").value)
    with pytest.raises(ReviewerError, match=r"'farm'.*Choose from: .*farmer"):
        farms.project.report(by="farm")


def test_a_hidden_column_reaches_a_reviewer_by_no_route(farms):
    for name in ("lead", "expert"):
        farms.project.add_user(name, password=PASSWORD)
    farms.decide("0.jpg")
    with httpx.Client(base_url=farms.project.launch(port=free_port()), trust_env=False, timeout=60) as client:
        client.post("/reviewer/sign-in", data={"name": "expert", "password": PASSWORD})
        base = f"/reviewer/{client.get('/reviewer/session').json()['uid']}"

        def filtered(column, value):
            return client.post(f"{base}/next", json={"limit": 3, "filter": {"facets": [[column, value]]}})

        paths = ("filters", "cards?photo=1", "cards?photo=1&role=caption", "history", "last", "pulse")
        replies = [client.get(f"{base}/{path}") for path in paths]
        replies += [client.post(f"{base}/next", json={"limit": 5}), client.get("/review")]
        replies += [client.post(f"{base}/grid/next", json={"released": []})]
        assert [reply.status_code for reply in replies] == [200] * len(replies)
        assert PRIVATE.findall("".join(reply.text for reply in replies)) == []
        assert replies[0].json()["facets"] == {"country": ["Kenya"], "plant part": ["fruit", "leaf"]}

        right, wrong, absent = filtered("farmer", "Otieno"), filtered("farmer", "Nobody"), filtered("owner", "Nobody")
        assert (right.status_code, right.text) == (409, wrong.text)
        assert absent.text == right.text.replace("farmer", "owner")
        farms.project.columns(show="farmer")
        assert {card["details"]["farmer"] for card in filtered("farmer", "Otieno").json()["cards"]} == {"Otieno"}
        farms.project.columns(hide="farmer")
        assert filtered("farmer", "Otieno").text == right.text


def test_the_choice_of_columns_is_stored_and_a_mistake_changes_nothing(farms):
    printed = run(farms.project.folder, "columns", "--show", "SeedVariety", "--show", "gps").stdout
    assert "seed variety,15,True,False" in printed.splitlines()
    farms.project.columns(hide="gps")
    details = farms.card("0.jpg").details
    assert [details.get(name) for name in ("seed variety", "country", "gps")] == ["H614", "Kenya", None]
    before = farms.dump()
    for wrong in ({"show": ["phone", "fone"]}, {"hide": "country"}, {"show": "phone", "hide": "phone"}):
        with pytest.raises(ReviewerError):
            farms.project.columns(**wrong)
    assert farms.dump() == before


def test_a_lead_chooses_in_the_app_what_reviewers_see_and_what_leaves(farms, app):
    review(farms, 14)
    screen = app().ready()
    page = screen.page
    screen.go("Settings")
    screen.button("Which columns reviewers see").click()
    screen.button("Show seed variety").click()
    expect(screen.button("Hide seed variety")).to_be_visible()
    assert farms.card("14.jpg").details["seed variety"] == "H513"

    def saved(button):
        with page.expect_download() as saving:
            screen.button(button).click()
        return Path(saving.value.path()).read_text(encoding="utf-8")

    screen.go("Agreement")
    expect(page.locator('[data-section="pseudonyms"]')).to_contain_text("expert-1Annika")
    expect(page.locator('[data-reviewer="Annika"]')).to_be_attached()
    for button in ("Save as a page", "Save as JSON"):
        assert not re.search("Annika|Wanjiru", saved(button))
    page.locator("#agreement").get_by_label("Name the experts").check()
    page.get_by_label("Add figures by farmer").check()
    assert set(re.findall("Annika|Wanjiru|Otieno|0700-", saved("Save as a page"))) == {"Annika", "Wanjiru"}

    screen.go("Export")
    page.get_by_text("Splits, names").click()
    page.get_by_label("Name the experts, in place").check()
    page.get_by_role("button", name="Export", exact=True).click()
    expect(page.locator("#exported")).to_contain_text("Exported to")
    [table] = farms.project.folder.glob("exports/*/labels.csv")
    assert "confirmed by Annika" in table.read_text(encoding="utf-8")


def test_a_filter_on_a_column_that_has_been_hidden_since_can_be_cleared(farms, app):
    farms.project.columns(show="farmer")
    screen = app().ready()
    screen.press("/")
    screen.dialog.get_by_label("Farmer").select_option("Otieno")
    screen.button("Show these photos").click()
    screen.ready()
    farms.project.columns(hide="farmer")
    screen.page.reload()
    expect(screen.page.get_by_text("cannot be chosen by 'farmer'")).to_be_visible()
    screen.press("/")
    screen.dialog.get_by_role("button", name="Clear the filter").click()
    screen.ready()


def test_settings_keep_what_is_typed_and_save_only_that(job, app):
    job.usual()
    screen = app(audit_share=0.2).ready()
    page = screen.page
    slow = Delay.of_handler(job, page, "settings_form.read")
    screen.go("Settings")
    page.get_by_label("Experts on each photo").fill("3")
    page.get_by_label("Improve the whole dataset").check()
    slow.release()
    expect(page.get_by_label("Random checks, %")).to_have_value("20")
    expect(page.get_by_label("Experts on each photo")).to_have_value("3")
    job.project.settings(audit_share=0.5)
    screen.button("Save settings").click()
    expect(page.get_by_label("Random checks, %")).to_have_value("50")
    assert job.project.settings() == {"audit_share": 0.5, "overlap": 3, "order": "learn", "overlap_share": 1}
