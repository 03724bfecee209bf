import json

import pytest

from reviewer.review.decisions import Checked, RefusedError
from reviewer_db.records import Diagnosis
from tests.support import ASKED, read_csv

A, B = "Rice,Blast/a.jpg", "Rice,Blast/b.jpg"


def checks(job, image, **actions):
    """By a word of each question: an action, or a corrected answer."""
    ids = {word: q.id for word in actions for q in job.card(image).questions if word in q.exchange.question}
    made = (
        Checked(ids[word], action)
        if action in ("confirmed", "dropped")
        else Checked(ids[word], "corrected", answer=action)
        for word, action in actions.items()
    )
    return {"checks": tuple(made)}


def states(job, image):
    return job.project.labels(questions=True).query("image == @image").state.tolist()


def test_accepting_a_photo_confirms_no_answer_by_itself(job):
    job.asked().decide(A)
    assert states(job, A) == ["unconfirmed"] * 3


def test_answers_are_confirmed_corrected_and_dropped_and_exported_so(job, tmp_path):
    job.asked().decide(A, about=checks(job, A, picture="A rice leaf with blast.", Which="dropped", control="confirmed"))
    assert job.project.decisions().verdict.tolist() == ["revise"]
    assert "Answers left out: 1 dropped" in str(job.project.export(tmp_path / "out", format="csv"))
    assert [(row["answer"], row["state"]) for row in read_csv(tmp_path / "out" / "questions.csv")] == [
        ("A rice leaf with blast.", "corrected"),
        (ASKED[2]["answer"], "confirmed"),
    ]


def test_a_question_about_the_class_is_reviewed_once_until_that_is_undone(job):
    key = job.asked().decide(A, about=checks(job, A, picture="confirmed", control="Use clean seed."))
    assert states(job, B) == ["unconfirmed", "unconfirmed", "corrected"]
    assert job.card(B).questions[2].check.answer == "Use clean seed."
    job.undo(key)
    assert states(job, B) == ["unconfirmed"] * 3


def test_answers_written_for_another_diagnosis_are_stale_and_never_exported(job, tmp_path):
    job.asked().decide(A, about=checks(job, A, Which="Brown spot"), disease="brown spot")
    assert states(job, A) == ["stale", "corrected", "stale"]
    job.project.export(tmp_path / "out", format="csv")
    [row] = read_csv(tmp_path / "out" / "questions.csv")
    assert (row["answer"], json.loads(row["options"])) == ("Brown spot", ["Blast", "Brown spot"])


def test_an_answer_confirmed_before_the_diagnosis_changed_is_stale(job):
    early = Checked(job.asked().card(A).questions[0].id, "confirmed", written_for=Diagnosis("rice", "blast"))
    job.decide(A, about={"checks": (early,)}, disease="brown spot")
    assert states(job, A)[0] == "stale"


def test_a_check_of_another_question_or_option_is_refused(job):
    job.asked()
    with pytest.raises(RefusedError, match="not this photo's"):
        job.decide(A, about={"checks": (Checked("1", "confirmed"),)})
    with pytest.raises(RefusedError, match="one of its options"):
        job.decide(A, about=checks(job, A, Which="Tungro"))
    assert job.project.decisions().empty
