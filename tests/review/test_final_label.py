from collections import Counter
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.labels.canonical import verdict_of
from reviewer.labels.diagnosis import diagnosis_of
from reviewer.labels.normalize import FIELDS
from reviewer.labels.reasons import LABEL_WRONG
from reviewer.review.final_label import final_label
from reviewer_db.records import Decision, Diagnosis, Label

START = Label(crop="tomato", disease="early blight", caption="Rings.")


def decision(reason=None, examined=FIELDS, **changes):
    saved = START._replace(**changes)
    verdict, written_for = verdict_of(START, saved, reason), Diagnosis("tomato", "early blight")
    return Decision("key", 1, "someone", verdict, "queue", START, saved, examined, written_for, reason=reason)


VOTES = st.none() | st.tuples(st.sampled_from(["tomato", "potato"]), st.sampled_from(["early blight", "rust", "scab"]))


@settings(derandomize=True, max_examples=300)
@given(st.lists(VOTES, min_size=1, max_size=6))
def test_a_strict_majority_settles_and_no_tie_is_broken(votes):
    final = final_label([decision(crop=vote[0], disease=vote[1]) if vote else decision("duplicate") for vote in votes])
    [(leader, count)] = Counter(votes).most_common(1)
    if count * 2 <= len(votes):
        assert final.status == "disputed"
    elif leader is None:
        assert final.status == "rejected"
    else:
        assert (final.status, diagnosis_of(final.label)) == ("settled", leader)


def test_other_fields_take_the_value_of_most_and_else_the_latest_edit():
    final = final_label([decision(severity="1", caption="First."), decision(severity="2"), decision()])
    assert (final.label.severity, final.label.caption, final.caption_state) == ("2", "Rings.", "confirmed")
    final = final_label(
        [decision(severity="1", caption="First."), decision(severity="1", caption="Next."), decision(severity="2")]
    )
    assert (final.label.severity, final.label.caption, final.caption_state) == ("1", "Next.", "revised")


def test_an_outvoted_expert_gives_no_field():
    outvoted = decision(disease="late blight", severity="4", further=("mosaic virus",), caption="Wet blotches.")
    for place in range(3):
        standing = [decision(), decision()]
        standing.insert(place, outvoted)
        final = final_label(standing)
        assert (final.label, final.caption_state) == (START, "confirmed")


def test_captions_that_were_left_stale_do_not_outvote_one_written_for_the_diagnosis():
    written = replace(decision(disease="rust", caption="Pustules."), caption_for=Diagnosis("tomato", "rust"))
    final = final_label([written, decision(disease="rust"), decision(disease="rust")])
    assert (final.label.caption, final.caption_state) == ("Pustules.", "revised")


def test_one_problem_in_two_columns_is_no_dispute():
    final = final_label([decision(disease="none", pest="mites"), decision(disease="mites")])
    assert (final.status, final.label.disease) == ("settled", "mites")


def test_what_an_expert_did_not_examine_disputes_nothing():
    final = final_label([decision(examined=("crop",), crop="potato"), decision(examined=("disease",), disease="rust")])
    assert (final.status, diagnosis_of(final.label), final.caption_state) == ("settled", ("potato", "rust"), "stale")


def test_label_wrong_needs_most_of_the_rejecters():
    assert final_label([decision("duplicate"), decision(LABEL_WRONG)]).reason == "duplicate"
    assert final_label([decision(LABEL_WRONG), decision(LABEL_WRONG), decision("duplicate")]).reason == LABEL_WRONG
