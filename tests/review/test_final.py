from collections import Counter
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.labels.canonical import verdict_of
from reviewer.labels.normalize import FIELDS
from reviewer.labels.reasons import LABEL_WRONG
from reviewer.review.final_label import final_label
from reviewer_db.records import Decision, Diagnosis, Label

START = Label("tomato", "early blight", caption="Rings.")


def said(reason=None, examined=FIELDS, **changes):
    saved = START._replace(**changes)
    verdict, written_for = verdict_of(START, saved, reason), Diagnosis("tomato", "early blight")
    return Decision("key", 1, "someone", verdict, "queue", START, saved, examined, written_for, reason=reason)


VOTES = st.none() | st.tuples(st.sampled_from(["tomato", "potato"]), st.sampled_from(["early blight", "rust", "scab"]))


@settings(derandomize=True, max_examples=300)
@given(st.lists(VOTES, min_size=1, max_size=6))
def test_a_strict_majority_settles_and_no_tie_is_broken(votes):
    final = final_label([said(crop=vote[0], disease=vote[1]) if vote else said("duplicate") for vote in votes])
    [(leader, count)] = Counter(votes).most_common(1)
    if count * 2 <= len(votes):
        assert final.status == "disputed"
    elif leader is None:
        assert final.status == "rejected"
    else:
        assert (final.status, final.label[:2]) == ("settled", leader)


def test_other_fields_take_the_value_of_most_and_else_the_latest_edit():
    final = final_label([said(severity="1", caption="First."), said(severity="2"), said()])
    assert (final.label.severity, final.label.caption, final.caption_state) == ("2", "Rings.", "confirmed")
    final = final_label([said(severity="1", caption="First."), said(severity="1", caption="Next."), said(severity="2")])
    assert (final.label.severity, final.label.caption, final.caption_state) == ("1", "Next.", "revised")


def test_an_outvoted_expert_gives_no_field():
    outvoted = said(disease="late blight", severity="4", further=("mosaic virus",), caption="Wet blotches.")
    for place in range(3):
        standing = [said(), said()]
        standing.insert(place, outvoted)
        final = final_label(standing)
        assert (final.label, final.caption_state) == (START, "confirmed")


def test_captions_that_were_left_stale_do_not_outvote_one_written_for_the_diagnosis():
    written = replace(said(disease="rust", caption="Pustules."), caption_for=Diagnosis("tomato", "rust"))
    final = final_label([written, said(disease="rust"), said(disease="rust")])
    assert (final.label.caption, final.caption_state) == ("Pustules.", "revised")


def test_one_problem_in_two_columns_is_no_dispute():
    final = final_label([said(disease="none", pest="mites"), said(disease="mites")])
    assert (final.status, final.label.disease) == ("settled", "mites")


def test_what_an_expert_did_not_examine_disputes_nothing():
    final = final_label([said(examined=("crop",), crop="potato"), said(examined=("disease",), disease="rust")])
    assert (final.status, final.label[:2], final.caption_state) == ("settled", ("potato", "rust"), "stale")


def test_label_wrong_needs_most_of_the_rejecters():
    assert final_label([said("duplicate"), said(LABEL_WRONG)]).reason == "duplicate"
    assert final_label([said(LABEL_WRONG), said(LABEL_WRONG), said("duplicate")]).reason == LABEL_WRONG
