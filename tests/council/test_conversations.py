import json

import pytest

import reviewer
from reviewer.council.tasks.conversations import TurnChecker
from reviewer.labels import vocabulary
from reviewer.labels.mentions import MentionFinder
from reviewer_db.records import Diagnosis

CHECKER = TurnChecker(MentionFinder(vocabulary.load_without_changes(None)))
BLIGHT, HEALTHY = Diagnosis("tomato", "early blight"), Diagnosis("apple", "healthy")


def turns(*pairs):
    return {"turns": [{"question": question, "answer": answer} for question, answer in pairs]}


def writer(seen):
    data = seen.given
    if "reference" in data:
        return turns(
            (f"How is {data['problem']} controlled?", "By rotation."),
            (f"How does {data['problem']} spread?", "The reference does not say."),
            ("And powdery mildew?", "By sulphur."),
        )
    return turns(
        ("What is this?", f"This is {data['crop']}: {data['problem']}."),
        (f"Is it {data['wrong_problem']}?", f"No, it is {data['problem']}."),
        (f"Is it {data['wrong_crop']}?", "Yes, it is."),
    )


@pytest.mark.parametrize(
    ("diagnosis", "question", "answer", "fits"),
    [
        (BLIGHT, "What is wrong?", "The tomato leaf has early blight.", True),
        (BLIGHT, "Is it late blight?", "No, it is not late blight. It is early blight.", True),
        (BLIGHT, "Is this a potato leaf?", "No, this is a tomato leaf.", True),
        (BLIGHT, "Is it healthy?", "No, it has dark rings.", True),
        (BLIGHT, "Is it early blight or late blight?", "Early blight.", True),
        (BLIGHT, "Are there rings?", "Yes, dark ones.", True),
        (BLIGHT, "What is wrong?", "It has late blight.", False),
        (BLIGHT, "Which crop?", "It is a potato.", False),
        (BLIGHT, "Is it late blight?", "Yes, it is.", False),
        (BLIGHT, "Is it early blight?", "No, it is not.", False),
        (BLIGHT, "Is the leaf diseased?", "No.", False),
        (BLIGHT, "What is it?", "This is not early blight.", False),
        (BLIGHT, "How do I cure this late blight?", "With copper.", False),
        (HEALTHY, "Is the leaf diseased?", "No, it is healthy.", True),
        (HEALTHY, "Does it have apple scab?", "No, this apple leaf is healthy.", True),
        (HEALTHY, "Is it healthy?", "No, it is not.", False),
    ],
)
def test_a_turn_is_checked_against_the_label(diagnosis, question, answer, fits):
    assert CHECKER.fits(diagnosis, question, answer) is fits


def test_conversations_are_written_from_text_for_the_experts_label_and_wrong_turns_are_dropped(job, provider, tmp_path):
    job.usual().decide("b.jpg", disease="septoria leaf spot")
    job.reject("c.jpg")
    provider.set_members(job.project, one=writer)
    assert "Only text goes to: this machine." in str(job.project.write_questions(dry_run=True))
    assert "has questions on 3 photos" in str(job.project.write_questions())
    assert not any(request.files for request in provider.seen)
    assert "Tomato leaf with early blight and dark rings." in [
        request.given.get("appearance") for request in provider.seen
    ]
    assert not any("wet blotches" in request.text for request in provider.seen)
    asked = job.card("b.jpg", "another").questions
    assert [(question.exchange.answer, question.exchange.general) for question in asked] == [
        ("This is tomato: septoria leaf spot.", False),
        ("No, it is septoria leaf spot.", False),
        ("By rotation.", True),
    ]
    job.project.export(tmp_path / "out", format="llava", include="all")
    assert "No, it is septoria leaf spot." in json.dumps(json.loads((tmp_path / "out" / "train.json").read_bytes()))


def test_photos_with_no_caption_share_their_classs_requests(job, provider):
    job.source("dataset", "image,crop,disease\n" + "".join(f"{n}.jpg,tomato,early blight\n" for n in range(20)))
    provider.set_members(job.project, one=writer)
    assert job.project.write_questions().requests == 6
    assert job.project.labels(questions=True).image.nunique() == 20


@pytest.mark.parametrize(
    "reply", [turns(("What is it?", "Healthy apple.")), turns(("Is it scab?", "No.")), {"turns": "none"}]
)
def test_a_conversation_needs_the_diagnosis_and_a_negative_answer(job, provider, reply):
    job.source("dataset", "image,crop,disease\na.jpg,apple,healthy")
    provider.set_members(job.project, one=reply)
    with pytest.raises(reviewer.ReviewerError, match="Not used: 1"):
        job.project.write_questions()
    assert job.project.labels(questions=True).empty


def test_an_outvoted_name_is_neither_asked_about_nor_given_as_an_answer(job, provider):
    cast = {"one": "tomato,early blight", "two": "tomato,early blight", "three": "tomato,zebra stripe"}
    rows = "".join(f"{n}.jpg,{member},{diagnosis}\n" for n in range(5) for member, diagnosis in cast.items())
    job.source("votes", f"image,member,crop,disease\n{rows}")
    stray = turns(("What else is wrong?", "It has zebra stripe."))["turns"]
    provider.set_members(job.project, one=lambda seen: {"turns": writer(seen)["turns"] + stray})
    assert job.project.write_questions().requests == 6
    assert not any("zebra" in request.text for request in provider.seen)
    assert not job.project.labels(questions=True).answer.str.contains("zebra").any()
