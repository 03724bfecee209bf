from dataclasses import asdict

import pytest

from reviewer.labels.reasons import LABEL_WRONG
from reviewer.review.decisions import RefusedError
from tests.experts import Expert


@pytest.fixture
def audited(job):
    """The path of a photo that the expert holds blind."""
    job.rusty().project.settings(audit_share=1)
    return job.paths()[job.deal().cards[0].photo]


def test_one_in_five_is_the_next_of_the_random_order_whatever_the_filter(job):
    job.source(
        "council", "image,crop,disease\n" + "".join(f"{n}.jpg,{'teff' if n % 2 else 'oat'},rust\n" for n in range(80))
    )
    order = list(job.project.queue(order="audit").image)
    served = Expert(job.project, dict.fromkeys(order, ("teff", "rust")), crop="teff").review(20)
    assert [blind for _, blind in served] == [False, False, False, False, True] * 4
    paths = [path for path, _ in served]
    assert all(int(path[:-4]) % 2 for path, blind in served if not blind)
    for turn in range(4, 20, 5):
        assert paths[turn] == next(path for path in order if path not in paths[:turn])


def test_equal_doubts_leave_the_audits_photos_unseen(job):
    job.rusty(100).project.settings(audit_share=0.2)
    Expert(job.project, dict.fromkeys(job.paths().values(), ("maize", "rust"))).review(50)
    audit = job.project.report()["audit"]
    assert (audit["blind"], audit["not_blind"]) == (10, 0)


def test_a_blind_card_holds_nothing_that_any_source_said(job):
    job.asked().project.settings(audit_share=1)
    [card] = job.deal().cards
    for shown in (card, job.card(job.paths()[card.photo])):
        assert not any(word in str(asdict(shown)).lower() for word in ("rice", "blast", ".jpg", "picture"))
    assert "blast" in str(asdict(job.card(job.paths()[card.photo], "other"))).lower()


def test_the_form_then_opens_on_the_blind_answer_and_the_second_makes_the_final_label(job, audited):
    job.decide(audited, crop="maize", disease="smut")
    assert (job.final(audited).status, job.project.status()["decisions"]) == ("awaiting review", 0)
    card = job.card(audited)
    assert (card.role, card.start.label.disease, card.opening.label.disease) == ("answer", "rust", "smut")
    job.decide(audited)
    assert job.final(audited).disease == "rust"
    assert job.project.decisions()[["verdict", "served", "blind"]].values.tolist() == [
        ["accept", "blind", "maize, smut"]
    ]
    assert job.project.report()["audit"]["second_answers"] == {"n": 1, "changed": 1, "changed_to_machine": 1}


def test_a_blind_answer_is_given_once_and_never_withdrawn(job, audited):
    late = job.answer(audited, crop="maize", disease="rust")
    key = job.decide(audited, crop="maize", disease="smut")
    before = job.dump()
    with pytest.raises(RefusedError, match="cannot be undone"):
        job.undo(key)
    with pytest.raises(RefusedError, match="seen this photo's proposals"):
        job.decide(audited, about={"role": "blind", "replaces": key}, disease="rust")
    with pytest.raises(RefusedError, match="another tab"):
        job.send(late)
    assert job.dump() == before


def test_no_label_can_be_called_wrong_before_it_is_shown(job, audited):
    with pytest.raises(RefusedError, match="No label is shown"):
        job.reject(audited, LABEL_WRONG)


def test_a_photo_whose_proposals_were_sent_is_never_blind_for_that_expert(job):
    first = job.rusty().queue()[-1]
    job.project.settings(audit_share=1)
    assert [(card.path, card.role) for card in job.deal().cards] == [(first, "answer")]


def test_a_skipped_audit_stays_owed_goes_to_others_and_comes_back_blind(job, audited):
    photo = job.card(audited).photo
    job.skip(audited)
    assert job.project.report()["audit"]["owed"] == 1
    assert job.deal().cards[0].photo != photo
    [card] = job.deal("other").cards
    assert (card.photo, card.role) == (photo, "blind")
    job.deal("other", 0, released=(photo,))
    assert [card.role for card in job.deal(status="skipped", crop="teff").cards] == ["blind"]  # which tells nothing
