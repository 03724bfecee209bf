import json
from functools import partial
from operator import attrgetter

import pytest

from reviewer.council.prompts import UnusableError
from reviewer.council.tasks import diagnose
from reviewer.labels import vocabulary
from reviewer_db.records import Label
from tests.scripted import vote

NAMES = vocabulary.load_without_changes(None)
names = attrgetter("crop", "disease", "pest")
read = partial(diagnose.parse_vote, NAMES)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (vote(category="Healthy", disease="none"), ("healthy", "none", ())),
        (vote(category="pest", disease="none", pest="Aphids."), ("none", "aphids", ())),
        (vote(category="pest", pest="aphids"), ("none", "aphids", ("early blight",))),
        (vote(category="pest", disease="none", pest="cannot tell"), ("none", "a pest", ())),
        (vote(disease="none"), ("cannot tell", "none", ())),
        (vote(disease=None, pest=None), ("cannot tell", "none", ())),
    ],
)
def test_the_category_decides_the_main_problem(given, expected):
    reply = f"<think>Is it {{rust}}?</think>Here:\n```json\n{json.dumps(given)}\n```"
    disease, pest, further = expected
    assert read(reply) == Label(crop="tomato", disease=disease, pest=pest, further=further, caption="Dark rings.")


def test_words_that_belong_in_another_field_name_no_crop_or_pest():
    given = read(json.dumps(vote(crop="none", pest="healthy")))
    assert names(given) == ("cannot tell", "early blight", "none")


@pytest.mark.parametrize(
    "given",
    [
        vote(category="healthy"),
        vote(category="fungus"),
        vote(crop=""),
        vote(crop="healthy"),
        vote(disease=["a", "b"]),
        vote("x" * 201),
        vote("\ufb01" * 101),  # a ligature, which is stored as two letters
        [],
        "{",
    ],
)
def test_what_is_no_whole_answer_is_no_vote(given):
    with pytest.raises(UnusableError):
        read(json.dumps(given))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (vote("Potato (Solanum tuberosum)", "Early Blight (*Alternaria solani*)"), ("potato", "early blight", "none")),
        (vote("Pepper (Bell)", "Yellow Leaf Curl Virus (TYLCV)"), ("bell pepper", "yellow leaf curl virus", "none")),
        (vote("Maize (corn)", "Rust (Wibbling)"), ("maize", "rust (wibbling)", "none")),
        (vote(disease="Early blight (Late blight)"), ("tomato", "early blight (late blight)", "none")),
        (vote(pest="N/A"), ("tomato", "early blight", "none")),
        (vote(pest="No pests visible"), ("tomato", "early blight", "none")),
        (vote(category="healthy", disease="None (healthy)", pest="None detected"), ("tomato", "healthy", "none")),
        (vote("Unclear", "Unable to determine"), ("cannot tell", "cannot tell", "none")),
        (vote(disease="Northern zebra stripe"), ("tomato", "northern zebra stripe", "none")),
    ],
)
def test_a_name_in_other_words_is_the_same_vote(given, expected):
    assert names(NAMES.canonical_label(read(json.dumps(given)))) == expected


def test_a_refusal_is_no_caption():
    assert read(json.dumps(vote(caption="I’m sorry, but I can’t describe it."))).caption is None
