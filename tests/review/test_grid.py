import pytest

from reviewer.review import examples, grid
from reviewer.review.decisions import RefusedError
from reviewer_db.records import Diagnosis

RUST = Diagnosis("maize", "rust")


def sheet(job, reviewer="expert"):
    return grid.deal(job.project._handle.queue, reviewer, RUST, ()).photos


def test_the_rest_are_confirmed_in_bulk_for_their_diagnosis_only_and_it_can_be_undone(job):
    odd, *rest = sheet(job.rusty())
    picks = grid.Picks("key", RUST, tuple(rest), (odd,), 34)
    for _ in range(2):
        grid.accept(job.store, "expert", picks)
    made = job.project.decisions()
    assert (len(made), set(made.served), set(made.seconds), made.caption.count()) == (17, {"grid"}, {2}, 0)
    report = job.project.report()
    assert (report["progress"]["grid"], report["captions"]["unconfirmed"]) == (17, 17)
    assert [report["sources"]["council"][field]["n"] for field in ("diagnosis", "caption")] == [17, 0]
    [card] = job.deal().cards
    assert (card.photo, str(card.why)) == (odd, "it was picked out as odd in the grid")
    assert not {odd, *rest} & set(sheet(job))

    grid.accept(job.store, "expert", grid.Picks("later", RUST, tuple(sheet(job)), ()))
    for _ in range(2):
        grid.undo(job.store, "expert", "undo", "later")
    grid.undo(job.store, "other", "foreign", "key")
    with job.store.read() as conn:
        last = grid.last(conn, "expert")
    assert (last.key, set(last.accepted), last.odd) == ("key", set(rest), (odd,))
    grid.undo(job.store, "expert", "again", "key")
    assert job.project.status()["awaiting_review"] == 40


def test_the_grid_leaves_out_what_the_audit_is_about_to_ask_for_and_what_others_hold(job):
    job.rusty(20).project.settings(audit_share=0.2)
    paths, upcoming = job.paths(), set(job.project.queue(order="audit", limit=4).image)
    assert {paths[id] for id in sheet(job)} == set(paths.values()) - upcoming
    assert sheet(job, "other") == []


def test_nothing_is_saved_when_the_labels_have_changed_under_it(job):
    picks = grid.Picks("key", RUST, tuple(sheet(job.rusty(2))), ())
    job.source("model", "image,crop,disease\n0.jpg,maize,rust\n1.jpg,maize,smut")
    job.project.set_reference("model")
    before = job.dump()
    with pytest.raises(RefusedError, match="have changed"):
        grid.accept(job.store, "expert", picks)
    assert job.dump() == before


def test_examples_are_sure_settled_photos_other_than_the_one_on_screen(job):
    job.rusty(5).decide("0.jpg")
    job.decide("1.jpg", crop="corn")
    job.decide("2.jpg", about={"probable": True})
    job.decide("3.jpg", disease="smut")
    with job.store.read() as conn:
        [rust] = examples.of(conn, [RUST], job.card("0.jpg").photo)
    assert [job.paths()[id] for id in rust.photos] == ["1.jpg"]
    assert "pustules" in str(rust.description)
    assert "model-written" in str(rust.described_by)
