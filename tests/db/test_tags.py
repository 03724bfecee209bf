"""Tags: defining them, and who puts them on photos and takes them off."""

from uuid import uuid4

import pytest

from reviewer import ReviewerError
from reviewer.services import review, tags, withdrawals
from reviewer_db.queries import tags as tag_queries


def act(job, reviewer, action, *images, key=None):
    handle, key, lead = job.project._handle, key or uuid4().hex, review.Reviewer(reviewer, "lead")
    for image in images:
        review.tag(handle, lead, key + image, job.card(image).photo, tags.in_use(handle)[0].id, action)


def tagged(job):
    with job.store.read() as conn:
        carried = tag_queries.by_photo(conn)
    return [job.paths()[id] for id in carried]


def test_a_person_takes_off_only_their_own_tag_and_a_late_retry_changes_nothing(job):
    handle = job.usual().project._handle
    tags.define(handle, "watermark")
    act(job, "ann", "put on", "a.jpg", "b.jpg", key="first")
    act(job, "bo", "put on", "b.jpg")
    act(job, "Ann", "taken off", "a.jpg", "b.jpg", "c.jpg")
    act(job, "ann", "put on", "a.jpg", "b.jpg", key="first")
    assert (tagged(job), tags.with_counts(handle)[0][1]) == (["b.jpg"], 1)
    act(job, "lead", "cleared", "a.jpg", "b.jpg")
    assert tagged(job) == []
    with job.store.read() as conn:
        assert tag_queries.history(conn, job.card("c.jpg").photo) == []
        steps = [(step.reviewer, step.action) for step in tag_queries.history(conn, job.card("b.jpg").photo)]
    assert steps == [("ann", "put on"), ("bo", "put on"), ("ann", "taken off"), ("lead", "cleared")]


def test_tags_are_withdrawn_and_restored_with_the_decisions_around_them(job):
    tags.define(job.usual().project._handle, "watermark")
    act(job, "bo", "put on", "c.jpg")
    act(job, "ann", "put on", "a.jpg")
    job.decide("a.jpg", "ann")
    act(job, "ann", "put on", "b.jpg")
    act(job, "ann", "cleared", "c.jpg")
    assert job.project.withdraw("ann").photos == 1
    assert tagged(job) == ["c.jpg"]
    job.project.undo_withdrawal(1)
    assert sorted(tagged(job)) == ["a.jpg", "b.jpg"]


def test_a_tag_keeps_its_photos_through_renaming_and_retiring_and_a_refusal_writes_nothing(job):
    handle = job.usual().project._handle
    for name in ("watermark", "collage", " WATERMARK "):
        tags.define(handle, name)
    act(job, "ann", "put on", "a.jpg")
    tags.rename(handle, "Watermark", "logo")
    tags.retire(handle, "logo")
    assert (tagged(job), [(tag.name, tag.shortcut) for tag in tags.in_use(handle)]) == ([], [("collage", "]")])
    before = job.dump()
    for name, shortcut in (("", None), ("a; b", None), ("x" * 41, None), ("blurred", "S"), ("blurred", "]")):
        with pytest.raises(ReviewerError):
            tags.define(handle, name, shortcut)
    with pytest.raises(ReviewerError, match="retired tag"):
        tags.rename(handle, "collage", "logo")
    assert job.dump() == before
    tags.define(handle, "logo", "f2")
    assert (tagged(job), tags.in_use(handle)[0].shortcut) == (["a.jpg"], "F2")


def test_a_card_shows_only_the_reviewers_own_tags_unless_it_is_to_rule_on(job):
    handle, photo = job.usual().project._handle, job.card("a.jpg").photo
    tags.define(handle, "watermark")
    [tag] = tags.in_use(handle)
    ann, bo, lead = review.Reviewer("ann", "reviewer"), review.Reviewer("bo", "reviewer"), review.Reviewer("cy", "lead")
    review.tag(handle, ann, "on", photo, tag.id, "put on")
    job.decide("a.jpg", "ann")
    asked = ((ann, "answer"), (bo, "answer"), (lead, "answer"), (lead, "ruling"))
    shown = [review.cards_for(handle, who, [photo], role)[0].tags for who, role in asked]
    assert shown == [(tag.id,), (), (), (tag.id,)]
    for refused in ((photo, tag.id, "cleared"), (999, tag.id, "put on"), (photo, 999, "put on")):
        with pytest.raises(review.RefusedError):
            review.tag(handle, bo, "refused", *refused)
    assert tagged(job) == ["a.jpg"]


def test_somebody_who_has_only_tagged_can_be_withdrawn(job):
    tags.define(job.usual().project._handle, "watermark")
    act(job, "bo", "put on", "c.jpg")
    assert withdrawals.reviewers(job.project._handle) == ["bo"]
    assert "Withdrew bo's tags" in str(job.project.withdraw("bo"))
    assert tagged(job) == withdrawals.reviewers(job.project._handle) == []
    assert job.project.withdraw("bo").number is None
    job.project.undo_withdrawal(1)
    assert tagged(job) == ["c.jpg"]
