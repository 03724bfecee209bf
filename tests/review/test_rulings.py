"""What an amendment does to a final label, and what it must not do."""

import json

import pytest

from reviewer.review.decisions import Checked
from tests.support import read_csv

RULING, NOTE = {"role": "ruling"}, {"note": "Seen again."}


@pytest.fixture
def ruled(job):
    """Two experts say smut and one says rust. The lead rules that it is blight."""
    job.rusty(1)
    for expert, disease in (("one", "smut"), ("two", "smut"), ("three", "rust")):
        job.decide("0.jpg", expert, disease=disease)
    job.decide("0.jpg", "lead", about=RULING, disease="blight")
    return job


def state(job):
    return job.final("0.jpg")[["status", "disease"]].tolist()


@pytest.mark.parametrize(
    "amendment",
    [
        {"about": NOTE, "disease": "smut"},
        {"about": {"probable": True, "asks_second": True}, "disease": "smut"},
        {"disease": "smut", "severity": "4", "caption": "Galls."},
        {"disease": "blight"},
    ],
)
def test_a_ruling_outlasts_an_amendment_that_brings_no_other_diagnosis(ruled, amendment):
    ruled.decide("0.jpg", "one", **amendment)
    assert (*state(ruled), ruled.final("0.jpg").severity) == ("settled", "blight", None)


@pytest.mark.parametrize(
    ("expert", "amendment"),
    [("three", {"disease": "smut"}), ("one", {"about": {"reason": "duplicate"}}), ("late", {"disease": "smut"})],
)
def test_a_changed_answer_reopens_a_ruling_as_a_dispute_even_with_a_majority(ruled, expert, amendment):
    key = ruled.decide("0.jpg", expert, **amendment)
    [card] = ruled.deal("lead", status="disputed").cards
    assert (state(ruled)[0], str(card.why)) == ("disputed", "an answer has changed since the ruling")
    ruled.undo(key, expert)
    assert state(ruled) == ["settled", "blight"]


def test_an_expert_who_has_answered_sees_the_ruling_and_no_other_answer(ruled):
    [opinion] = ruled.card("0.jpg", "one").opinions
    assert (opinion.reviewer, opinion.role, opinion.label.disease) == ("lead", "ruling", "blight")
    assert ruled.card("0.jpg", "late").opinions == ()


def test_a_ruling_that_left_the_caption_stale_takes_one_that_was_written_for_its_diagnosis(job):
    job.rusty(1).decide("0.jpg", "one", disease="smut", caption="Grey galls.")
    job.decide("0.jpg", "two")
    job.decide("0.jpg", "lead", about=RULING, disease="smut")
    assert job.final("0.jpg")[["caption", "caption_state"]].tolist() == ["Grey galls.", "revised"]


def test_a_note_does_not_make_an_old_edit_the_latest(job):
    job.rusty(1).decide("0.jpg", "one", severity="1", caption="First.")
    job.decide("0.jpg", "two", severity="2", caption="Second.")
    job.decide("0.jpg", "writer", about={"role": "caption"}, caption="Checked.")
    job.decide("0.jpg", "one", about=NOTE, severity="1", caption="First.")
    assert job.final("0.jpg")[["severity", "caption"]].tolist() == ["2", "Checked."]


def test_an_outvoted_experts_words_reach_no_export(job, tmp_path):
    job.source("council", "image,crop,disease,caption\na.jpg,tomato,healthy,A green leaf.")
    asked = [{"image": "a.jpg", "question": "How does it look?", "answer": "Evenly green."}]
    job.project.import_labels(job.table("asked.json", json.dumps(asked)))
    [question] = job.card("a.jpg").questions
    for expert in ("one", "two"):
        job.decide("a.jpg", expert, about={"checks": (Checked(question.id, "confirmed"),)})
    fields = {"disease": "late blight", "severity": "4", "further": ("mosaic virus",), "caption": "Wet blotches."}
    job.decide("a.jpg", "three", about={"checks": (Checked(question.id, "dropped"),)}, **fields)
    out = job.project.export(tmp_path / "out", format="llava").folder
    [row] = read_csv(out / "labels.csv")
    assert [row[field] for field in fields] == ["healthy", "", "", "A green leaf."]
    written = "".join(file.read_text() for file in out.glob("*.json"))
    assert ("Evenly green." in written, "mosaic" in written) == (True, False)
    assert job.project.labels(questions=True).state.tolist() == ["confirmed"]


def test_a_ruling_takes_the_edits_of_the_expert_whom_it_agrees_with_unless_the_lead_changed_that_field(job):
    job.rusty(1).decide("0.jpg", "one", disease="smut", stage="late")
    job.decide("0.jpg", "two", severity="4", caption="Few pustules.")
    job.decide("0.jpg", "lead", about=RULING)
    assert job.final("0.jpg")[["stage", "severity", "caption"]].tolist() == [None, "4", "Few pustules."]
    job.decide("0.jpg", "lead", about=RULING, severity="2", caption="Few pustules.")
    job.decide("0.jpg", "two", severity="5", caption="Many pustules.")
    assert job.final("0.jpg")[["severity", "caption"]].tolist() == ["2", "Many pustules."]


def test_a_lead_can_put_back_what_an_expert_edited(job):
    job.rusty(1).decide("0.jpg", "one", severity="4", caption="Wrong words.")
    job.decide("0.jpg", "lead", about=RULING)
    job.decide("0.jpg", "one", about=NOTE, severity="4", caption="Wrong words.")
    assert job.final("0.jpg")[["severity", "caption"]].tolist() == [None, "Orange pustules."]


def test_a_note_on_a_decision_from_a_sheet_without_crops_leaves_the_ruling(job):
    job.rusty(1).sheet("image,disease\n0.jpg,smut", "one")
    job.decide("0.jpg", "lead", about=RULING)
    job.decide("0.jpg", "one", about=NOTE, disease="smut")
    assert state(job) == ["settled", "rust"]
