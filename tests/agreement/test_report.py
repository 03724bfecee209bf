import json
import re

import pandas as pd
import pytest
from sklearn.metrics import f1_score

from reviewer import ReviewerError
from reviewer.jobs import worker
from reviewer.services import reports
from tests.experts import Expert
from tests.support import run


def test_the_tables_match_a_count_made_from_the_files(plantdoc, data):
    folder = data / "plantdoc"
    plantdoc.import_labels(folder / "council_votes.csv", source="votes")
    plantdoc.import_decisions(folder / "published.csv")
    truth, council, model = (
        pd.read_csv(folder / f"{name}.csv", index_col="image") for name in ("published", "council", "model")
    )
    final, proposed, other = ((rows.crop + "|" + rows.disease)[truth.index] for rows in (truth, council, model))
    right = proposed == final

    def table(name, source="council"):
        return plantdoc.agreement(name).query("source == @source")

    f1 = table("sources").set_index("field").macro_f1
    assert f1.diagnosis == pytest.approx(f1_score(final, proposed, average="macro"))
    assert f1.crop == pytest.approx(f1_score(truth.crop, council.crop[truth.index], average="macro"))
    members = table("members", "votes").query("field == 'diagnosis'").set_index("member").agreed
    assert (len(members), members["siglip2-zero-shot"]) == (5, 1160)
    between = table("between_sources").query("other == 'model' and field == 'diagnosis'")
    assert between[["n", "agreed"]].values.tolist() == [[1785, (proposed == other).sum()]]
    groups = table("groups").set_index(["by", "value"]).agreed
    for by in ("crop", "split"):
        assert groups[by].to_dict() == right.groupby(truth[by]).sum().to_dict()
    bins = table("calibration").query("photos == 'reviewed'").set_index("up_to").agreed
    assert bins.to_dict() == right.groupby(council.confidence).sum().to_dict()
    cells = {
        (f"{c.crop}|{c.problem}", f"{c.final_crop}|{c.final_problem}"): c.n for c in table("confusion").itertuples()
    }
    assert cells == pd.concat([proposed, final], axis=1).value_counts().to_dict()


def test_pace_and_time_left_come_from_decisions_made_on_the_screen(job):
    job.rusty(40).sheet("image,crop,disease\n0.jpg,maize,rust", "sheet")
    expert = Expert(job.project, dict.fromkeys(job.paths().values(), ("maize", "smut")))
    expert.review(9)
    assert job.project.report()["progress"]["hours_left"] is None
    expert.review(2)
    job.decide(expert.take()[1], about={"seconds": 10**6})
    each = (11 * 5 + 300) / 12
    assert job.project.report()["progress"]["hours_left"] == pytest.approx(27 * each / 3600)
    people = job.project.agreement("people").set_index("reviewer")
    assert (people.decisions.to_dict(), people.seconds_each.expert) == ({"expert": 12, "sheet": 1}, pytest.approx(each))
    assert list(job.project.agreement("over_time")[["accept", "revise"]].sum()) == [2, 11]


def test_the_html_file_needs_no_other_and_keeps_users_text_as_text(job, tmp_path):
    markup = "<script>alert(1)</script>"
    job.source("council", f"image,crop,disease,country\na.jpg,maize,{markup},{markup}", source=markup)
    job.decide("a.jpg", markup, disease="rust")
    done = run(job.project.folder, "report", "--html", tmp_path / "r.html", "--json")
    assert json.loads(done.stdout) == job.project.report()
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "Too few to rely on" in page
    assert "No estimate yet" in page
    assert not re.search(r"<script|<button|<link|src=|href=|url\(|@import", page)


def test_the_page_rates_only_the_captions_that_experts_start_from(job, tmp_path):
    job.usual().decide("a.jpg", "somebody", caption="In other words.")
    job.project.report_html(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    cells = dict(re.findall(r'data-source="(\w+)" data-field="caption">(.*?)</td>', page, re.DOTALL))
    assert "0 of 1" in cells["council"]
    assert "not under review" in cells["model"]


def test_an_unknown_table_a_bad_precision_and_an_unwritable_file_are_refused(job, tmp_path):
    project = job.usual().project
    with pytest.raises(ReviewerError, match="confusion"):
        project.agreement("matrix")
    with pytest.raises(ReviewerError, match=r"0\.03"):
        project.report(precision=3)
    with pytest.raises(ReviewerError, match="cannot be written"):
        project.report_html(tmp_path / "nowhere" / "r.html")


def test_a_large_projects_report_is_the_same_from_a_worker(job, monkeypatch):
    job.usual().decide("a.jpg", disease="leaf mold")
    job.decide("b.jpg")
    project, options = job.project._handle, reports.ReportOptions(shared=False)
    in_process = reports.report_for_page(project, options)
    monkeypatch.setattr(worker, "LARGE", 0)
    monkeypatch.setattr(reports, "build", lambda *args: pytest.fail("it was done in this process"))
    assert reports.report_for_page(project, options) == in_process
