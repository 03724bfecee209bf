import pytest

from reviewer.review.decisions import RefusedError

ALONE = {"role": "caption"}


def test_a_stale_caption_is_reopened_alone(job):
    job.rusty(3).decide("1.jpg", disease="smut")
    [card] = job.deal("writer", 5, status="stale captions").cards
    assert (card.role, card.start.label.disease, card.opening.caption_for.problem) == ("caption", "smut", "rust")
    key = job.decide("1.jpg", "writer", about=ALONE, disease="blight", caption="Grey galls.")
    final = job.final("1.jpg")
    assert (final.disease, final.caption, final.caption_state) == ("smut", "Grey galls.", "revised")
    assert (job.project.status()["decisions"], job.queue(status="stale captions")) == (1, [])
    job.undo(key, "writer")
    assert job.queue(status="stale captions") == []  # it is back on the writer's screen
    assert job.queue("writer", status="stale captions") == ["1.jpg"]
    assert job.queue(status="stale captions") == ["1.jpg"]


def test_a_caption_that_a_sheet_did_not_examine_is_unconfirmed_until_checked(job):
    job.rusty(2).sheet("image,crop,disease\n0.jpg,maize,rust")
    assert job.queue(status="unconfirmed captions") == ["0.jpg"]
    job.decide("0.jpg", about=ALONE)
    assert (job.final("0.jpg").caption_state, job.queue(status="unconfirmed captions")) == ("confirmed", [])


def test_a_caption_that_came_after_the_decision_is_new(job):
    job.rusty(2).decide("0.jpg")
    job.decide("1.jpg")
    assert job.queue(status="new captions") == []
    job.source("gpt-4", "image,caption\n0.jpg,Rust on a maize leaf.")
    job.project.set_reference("gpt-4", captions=True)
    [card] = job.deal(limit=5, status="new captions").cards
    assert (card.path, card.opening.label.caption) == ("0.jpg", "Rust on a maize leaf.")
    job.decide("0.jpg", about=ALONE)
    assert (job.final("0.jpg").caption, job.queue(status="new captions")) == ("Rust on a maize leaf.", [])


def test_no_caption_is_checked_alone_on_a_photo_that_is_not_settled(job):
    with pytest.raises(RefusedError, match="settled"):
        job.rusty(1).decide("0.jpg", about=ALONE)
