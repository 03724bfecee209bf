import json
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from scipy.stats import binomtest

from reviewer import ReviewerError
from reviewer_db.queries import packs
from reviewer_db.queries import project as project_queries
from tests.agreement.test_by_crop import answer_blind
from tests.support import read_csv, run


def paragraph(job, name="paper", **options):
    job.project.report_paper(job.folder.parent / name, **options)
    return (job.folder.parent / name / "methods.md").read_text(encoding="utf-8").split("\n")[2]


def sheet(job, images, wrong=(), reviewer="Ann"):
    rows = "".join(f"{image},maize,{'smut' if image in wrong else 'rust'}\n" for image in images)
    job.sheet("image,crop,disease\n" + rows, reviewer)


def test_a_project_with_no_decisions_claims_nothing_and_draws_nothing(job, tmp_path):
    text = paragraph(job.usual())
    assert "holds 4 photos" in text
    assert text.endswith("so nothing is known of the labels' accuracy.")
    assert not list((tmp_path / "paper").glob("*.svg"))


def test_one_reviewer_and_no_audit_give_counts_and_reasons_but_no_estimate(job):
    job.rusty(40).decide("0.jpg", "Ann")
    job.decide("1.jpg", "Ann")
    job.decide("2.jpg", "Ann", disease="smut")
    job.reject("3.jpg", "not a plant", "Ann")
    job.decide("4.jpg", "Bo")
    job.project.withdraw("Bo")
    text = paragraph(job)
    for claim in (
        "1 reviewer made 4 decisions",
        "unchanged in 2 (50.0%) and revised or supplied in 1 (25.0%), and the photo was rejected in 1 (25.0%)",
        "3 have a settled label, 1 is rejected and 36 await",
        "reasons: not a plant (1)",
        "the diagnosis in 1 of 3 photos, the crop in 0 of 3",
        "“maize, smut” taken for “maize, rust” (1)",
        "Agreement between reviewers was not measured",
        "was not estimated, since that needs a random sample of at least 30",
        "1 answer by 1 reviewer was withdrawn",
    ):
        assert claim in text
    assert not any(word in text for word in ("CI", "answered blind", "Ann", "simulated"))


def test_imported_decisions_on_every_photo_are_a_count_that_was_not_blind(job):
    images = [f"{n}.jpg" for n in range(40)]
    for name in ("Ann", "Bo"):
        sheet(job.rusty(40) if name == "Ann" else job, images, images[:10], name)
    text = paragraph(job)
    assert "80 decisions under 2 reviewer names" in text
    assert "Fleiss' kappa for the diagnosis was 1.00" in text
    assert "was the whole dataset. In it, 40 photos were decided without a blind answer." in text
    assert "was right on 75.0% of all 40 photos." in text
    assert "estimated" not in text


def test_blind_answers_on_trust_and_checks_of_one_crop_are_stated(job, monkeypatch):
    first, *_ = answer_blind(job.rusty(20), ["rust", "smut", "rust"])
    job.project.ask_for_checks("maize", 5)
    monkeypatch.setattr(packs, "blind_on_trust", lambda conn: [job.card(first).photo])
    text = paragraph(job)
    assert "In it, 3 photos were answered blind, before the screen showed any proposed label." in text
    assert "Of the blind answers, 1 came from offline files" in text
    assert "Further random checks were requested for maize" in text


def test_estimates_by_metadata_come_from_the_random_sample_and_only_when_asked_for(job, tmp_path):
    places = {f"{n}.jpg": "Peru" if n < 9 else "Mali" if n < 19 else ("Kenya", "India")[n % 2] for n in range(200)}
    job.source("council", "image,crop,disease,country\n" + "".join(f"{i},maize,rust,{p}\n" for i, p in places.items()))
    drawn = list(job.project.queue(order="audit").image)
    kenyan = [image for image in drawn[:60] if places[image] == "Kenya"]
    hunted = [image for image in drawn[100:] if places[image] == "Kenya"][:5]
    sheet(job, drawn[:60] + hunted, kenyan[:10] + hunted)
    whole = job.project.report()["sources"]["council"]["diagnosis"]
    assert "an estimated 83.3% (95% CI {low:.1%} to {high:.1%}) of all 200".format(**whole) in paragraph(job, "plain")
    assert not any("Kenya" in file.read_text(encoding="utf-8") for file in (tmp_path / "plain").iterdir())

    paragraph(job, by="Country")
    rows = {row["value"]: row for row in read_csv(tmp_path / "paper" / "accuracy-by-country.csv")}
    assert {value: row["photos"] for value, row in rows.items()} == {"Kenya": "90", "India": "91", "Mali": "10"}
    assert rows["Mali"]["low"] == ""
    n, (low, estimate, high) = len(kenyan), (float(rows["Kenya"][end]) for end in ("low", "estimate", "high"))
    assert (int(rows["Kenya"]["audited"]), estimate) == (n, pytest.approx(1 - 10 / n))
    wilson = binomtest(n - 10, n).proportion_ci(method="wilson")
    assert high - low == pytest.approx((wilson.high - wilson.low) * (1 - n / 90) ** 0.5, rel=0.1)
    [by_class] = read_csv(tmp_path / "paper" / "accuracy-by-class.csv")
    assert (by_class["value"], float(by_class["estimate"])) == ("maize, rust", pytest.approx(50 / 60))


def test_with_over_a_tenth_of_the_checks_disputed_every_output_gives_only_the_range(job, tmp_path):
    job.source("council", "image,crop,disease\nt.jpg,teff,rust\n" + "".join(f"{n}.jpg,maize,rust\n" for n in range(99)))
    drawn = list(job.project.queue(order="audit").image)
    assert "t.jpg" not in drawn[:40]  # it is there because the page lists no lone crop
    sheet(job, drawn[:40], drawn[:8])
    sheet(job, drawn[34:40], drawn[34:40], "Bo")
    ends = "{low:.1%} to {high:.1%}".format(**job.project.report()["sources"]["council"]["diagnosis"])
    assert f"right on between {ends.replace('to', 'and')} (95% CI)" in paragraph(job)
    crop, _ = read_csv(tmp_path / "paper" / "accuracy-by-crop.csv")
    assert (crop["audited"], crop["open"], crop["estimate"]) == ("34", "6", "")
    job.project.report_html(tmp_path / "r.html")
    assert "from 34 checks, with 6 more unresolved" in (tmp_path / "r.html").read_text(encoding="utf-8")
    job.project.export(tmp_path / "out", format="csv")
    assert f"| council | diagnosis | {ends} | 34 |" in (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    assert f"{ends} of the whole dataset, with 6 checks unresolved" in run(job.project.folder, "report").stdout


def test_the_figure_to_quote_is_not_rounded_up_to_all(job, tmp_path):
    job.project.import_labels(job.many(250))
    rows = "".join(f"council/{n}.jpg,tomato,{'early' if n else 'late'} blight\n" for n in range(250))
    job.sheet("image,crop,disease\n" + rows)
    job.project.report_html(tmp_path / "r.html")
    assert '<span class="large">99.6%</span> of the 250 photos' in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_photos_that_await_a_second_answer_are_said_to_be_outside_the_counts(job):
    job.rusty(10).decide("0.jpg", "Ann")
    job.project.settings(overlap=2)
    job.decide("1.jpg", "Ann", disease="smut")
    text = paragraph(job)
    assert "the diagnosis in 0 of 1 photo" in text
    assert "They leave out 1 photo that has an answer and awaits another" in text


def test_users_text_stays_text_and_simulated_data_says_so_everywhere(job, tmp_path):
    name = "=<b>*x*[a](b)"
    job.source(
        "council",
        "image,crop,disease,../x\n" + "".join(f"{n}.jpg,maize,rust,{name}\n" for n in range(10)),
        source=name[1:],
    )
    sheet(job, [f"{n}.jpg" for n in range(10)])
    with job.store.write() as conn:
        project_queries.mark_simulated(conn)
    assert paragraph(job, by="x").startswith("These data are simulated")
    folder = tmp_path / "paper"
    page = MarkdownIt().render((folder / "methods.md").read_text(encoding="utf-8"))
    assert "&lt;b&gt;*x*[a](b)" in page
    assert not any(tag in page for tag in ("<b>", "<em>", "<a "))
    [row] = read_csv(folder / "accuracy-by-x.csv")
    assert (row["value"], row["estimate"], row["data"]) == (f"'{name}", "1.0", "simulated")
    texts = list(ElementTree.parse(folder / "accuracy-by-x.svg").getroot().itertext())
    assert name in texts
    assert texts[0].endswith("(simulated data)")


def test_the_command_writes_to_a_new_folder_and_never_over_anything(job, tmp_path):
    job.usual().decide("a.jpg")
    folder = tmp_path / "new" / "paper"
    done = run(job.project.folder, "report", "--paper", folder)
    assert (done.returncode, done.stdout) == (0, "")
    assert json.loads((folder / "report.json").read_text(encoding="utf-8")) == job.project.report()
    (folder / "methods.md").write_text("Edited.")
    for taken in (folder, folder / "methods.md"):
        with pytest.raises(ReviewerError, match="nothing there is overwritten"):
            job.project.report_paper(taken)
    assert (folder / "methods.md").read_text() == "Edited."
