"""Captions, conversations and preference pairs."""

import json
from collections import Counter, defaultdict

import pytest

from reviewer import ReviewerError
from reviewer.review.decisions import Checked
from reviewer_db.records import Diagnosis
from tests.support import read_csv


def conversations_of(project, out, **options):
    """By the photo's own path, its conversations as lists of (question, answer)."""
    made = project.export(out, format="llava", **options)
    paths = {row["image"]: row["source_path"] for row in read_csv(out / "labels.csv")}
    by_image = defaultdict(list)
    for row in (row for split in made.splits for row in json.loads((out / f"{split}.json").read_text())):
        texts = [turn["value"].removeprefix("<image>\n") for turn in row["conversations"]]
        by_image[paths[row["image"]]].append(list(zip(texts[::2], texts[1::2], strict=True)))
    return by_image, str(made)


def denied(conversations):
    [question] = [question for turns in conversations for question, answer in turns if answer.startswith("No.")]
    return question


def test_each_field_says_who_or_what_gave_it(job, tmp_path):
    job.source("council", "image,crop,disease\na.jpg,tomato,early blight\nb.jpg,maize,rust")
    job.source("gpt", "image,caption\na.jpg,Dark rings.\nb.jpg,Orange pustules.")
    job.source("model", "image,crop,disease,severity\na.jpg,tomato,early blight,mild")
    for name in ("Ann", "Bo"):
        job.decide("a.jpg", name, **({"stage": "late"} if name == "Bo" else {}))
    job.project.export(tmp_path / "out", format="csv", include="all", name_experts=True)
    a, b = (
        {key[:-7]: cell for key, cell in row.items() if key.endswith("_source") and cell}
        for row in read_csv(tmp_path / "out" / "labels.csv")
    )
    assert a == {
        "crop": "council@1, confirmed by Ann and Bo",
        "disease": "council@1, confirmed by Ann and Bo",
        "caption": "gpt@1, confirmed by Ann and Bo",
        "severity": "model@1, confirmed by Ann and Bo",
        "stage": "given by Bo",
    }
    assert b == {"crop": "council@1", "disease": "council@1", "caption": "gpt@1"}


def test_an_unchecked_caption_that_names_another_problem_stays_out(job, tmp_path):
    job.source(
        "council",
        """
        image,crop,disease,further,caption
        a.jpg,tomato,early blight,,A tomato leaf with late blight.
        b.jpg,tomato,early blight,,Rings unlike late blight.
        c.jpg,tomato,early blight,leaf mold,There is leaf mold too.
        """,
    )
    made = job.project.export(tmp_path / "out", format="csv", include="all")
    captions = [(bool(row["caption"]), row["caption_state"]) for row in read_csv(tmp_path / "out" / "labels.csv")]
    assert captions == [(False, "contradicts"), (True, "unconfirmed"), (True, "unconfirmed")]
    assert "because they name another crop or problem: 1." in str(made)


def exported_captions(job, tmp_path):
    job.project.export(tmp_path / "out", format="csv")
    return [(row["caption"], row["caption_state"]) for row in read_csv(tmp_path / "out" / "labels.csv")]


@pytest.mark.parametrize(
    "caption",
    [
        "Large brown lesions with white mildew at the margin; the rest of the leaf is healthy.",
        "Dark rings. Late blight is ruled out.",
        "Easily taken for late blight, on what could be a potato leaf.",
    ],
)
def test_a_caption_that_an_expert_wrote_or_kept_is_exported_whatever_its_words(job, tmp_path, caption):
    rows = f'a.jpg,tomato,early blight,Rings.\nb.jpg,tomato,early blight,"{caption}"'
    job.source("council", f"image,crop,disease,caption\n{rows}")
    job.decide("a.jpg", caption=caption)
    job.decide("b.jpg")
    assert exported_captions(job, tmp_path) == [(caption, "revised"), (caption, "confirmed")]


def test_an_answer_that_an_expert_corrected_is_exported_whatever_its_words(job, tmp_path):
    first = job.asked().card("Rice,Blast/a.jpg").questions[0]
    checks = (Checked(first.id, "corrected", answer="It looks like brown spot at first."),)
    job.decide("Rice,Blast/a.jpg", about={"checks": checks}, crop="rice", disease="blast")
    job.source("model", "image,crop,disease\nother.jpg,rice,brown spot")
    assert "It looks like brown spot at first." in str(conversations_of(job.project, tmp_path / "out")[0])


def test_a_sources_caption_that_names_a_disease_is_not_confirmed_under_cannot_tell(job, tmp_path):
    rows = "a.jpg,tomato,late blight,A leaf with late blight.\nb.jpg,tomato,late blight,Wet blotches."
    job.source("council", f"image,crop,disease,caption\n{rows}\nc.jpg,tomato,late blight,Blotches.")
    kept = {"caption_for": Diagnosis("tomato", "cannot tell")}
    job.decide("a.jpg", about=kept, disease="cannot tell")
    job.decide("b.jpg", about=kept, disease="cannot tell")
    job.decide("c.jpg", disease="cannot tell", caption="Perhaps late blight.")
    expected = [("", "stale"), ("Wet blotches.", "confirmed"), ("Perhaps late blight.", "revised")]
    assert exported_captions(job, tmp_path) == expected


@pytest.mark.parametrize(
    ("disease", "question", "answer", "fits"),
    [
        ("early blight", "What is it?", "This is a potato.", False),
        ("early blight", "How large?", "The size of a potato.", True),
        ("early blight", "What is it?", "This is not healthy, it has late blight.", False),
        ("early blight", "What is it?", "It shows no rust, scab or late blight.", True),
        ("early blight", "What is it?", "A leaf diseased by late blight.", False),
        ("early blight", "Does this leaf have late blight?", "Yes.", False),
        ("early blight", "Does this leaf have late blight?", "No.", True),
        ("early blight", "Does this leaf have early blight?", "No.", False),
        ("early blight", "Is this a potato leaf with early blight?", "No, the crop is another.", True),
        ("early blight", "Is this leaf healthy?", "Yes, it is.", False),
        ("healthy", "Is this leaf healthy?", "Yes, it is not diseased.", True),
        ("healthy", "What is it?", "A diseased tomato leaf.", False),
    ],
)
def test_an_answer_whose_words_contradict_the_label_stays_out(job, tmp_path, disease, question, answer, fits):
    job.source("council", f"image,crop,disease\na.jpg,tomato,{disease}")
    job.project.import_labels(
        job.table("asked.json", json.dumps([{"image": "a.jpg", "question": question, "answer": answer}]))
    )
    assert ([(question, answer)] in conversations_of(job.project, tmp_path / "out", include="all")[0]["a.jpg"]) == fits


def test_built_answers_name_every_problem_of_the_photo(job, tmp_path):
    job.source("council", "image,crop,disease,pest,further\na.jpg,coffee,rust,leaf miner,cercospora")
    answers = [answer for [(_, answer)] in conversations_of(job.project, tmp_path / "out", include="all")[0]["a.jpg"]]
    assert [answer.endswith("It also has leaf miner and cercospora.") for answer in answers] == [True] * 3


def test_photos_without_a_usable_caption_are_counted_and_can_be_left_out(reviewed, tmp_path):
    assert "No caption is asked of 2 photos" in conversations_of(reviewed.project, tmp_path / "all", include="all")[1]
    by_image, summary = conversations_of(reviewed.project, tmp_path / "captions", include="all", captions_only=True)
    assert {path: [answer for [(_, answer)] in conversations] for path, conversations in by_image.items()} == {
        "c.jpg": ["Apple leaf with olive patches."]
    }
    assert "2 without a usable caption" in summary


def test_conversations_are_kept_as_they_came_and_rebuilt_where_the_diagnosis_changed(job, tmp_path):
    texts = ["<image>\nWhat is this?", "Rice with blast.", "Is it serious?", "Blast can be."]
    turns = [{"from": role, "value": text} for role, text in zip(["human", "gpt"] * 2, texts, strict=True)]
    rows = [{"id": name, "image": str(job.photo(f"Rice,Blast/{name}.jpg")), "conversations": turns} for name in "ab"]
    job.project.import_labels(job.table("train.json", json.dumps(rows)))
    job.decide("Rice,Blast/a.jpg", disease="brown spot")
    by_image, summary = conversations_of(job.project, tmp_path / "out", include="all")
    assert by_image["Rice,Blast/b.jpg"] == [
        [("What is this?", "Rice with blast."), ("Is it serious?", "Blast can be.")]
    ]
    answers = [answer for turns in by_image["Rice,Blast/a.jpg"] for _, answer in turns]
    assert len(answers) == 3
    assert all("brown spot" in answer and "blast" not in answer.lower() for answer in answers)
    assert "blast" in denied(by_image["Rice,Blast/a.jpg"])
    assert "Answers left out: 2 stale." in summary


def test_answers_that_record_no_diagnosis_go_when_the_machines_is_corrected(job, tmp_path):
    job.rusty(2)
    asked = [{"image": f"{n}.jpg", "question": "Is it bad?", "answer": "Yes, spray it."} for n in range(2)]
    job.project.import_labels(job.table("asked.json", json.dumps(asked)))
    job.sheet("image,disease\n0.jpg,healthy\n1.jpg,rust")
    by_image, _ = conversations_of(job.project, tmp_path / "out")
    assert ["spray" in json.dumps(by_image[name]) for name in ("0.jpg", "1.jpg")] == [False, True]


@pytest.mark.slow
def test_built_questions_vary_balance_and_deny_what_experts_corrected(job, tmp_path):
    job.rusty(60)
    job.sheet(
        "image,disease\n"
        + "".join(f"{n}.jpg,{'gray leaf spot' if n < 9 else 'smut' if n < 10 else 'rust'}\n" for n in range(50))
    )
    by_image, _ = conversations_of(job.project, tmp_path / "out", include="all")
    exchanges = [exchange for conversations in by_image.values() for turns in conversations for exchange in turns]
    words = Counter(answer.split()[0] for _, answer in exchanges)
    assert words["Yes."] == words["No."] == 60
    assert len({question for question, _ in exchanges}) > 15
    assert all("rust" in denied(by_image[f"{n}.jpg"]) for n in range(10))
    rivals = Counter(
        next(name for name in ("gray leaf spot", "smut") if name in denied(by_image[f"{n}.jpg"])) for n in range(10, 60)
    )
    assert rivals["gray leaf spot"] > 35
    assert rivals["smut"]


@pytest.mark.parametrize(
    ("machine", "expert", "never"),
    [
        ("tomato,blight,", {"disease": "early blight"}, ["have blight", "of blight", "by blight", "show blight"]),
        ("tomato,leaf mold,", {"disease": "early blight", "further": ("leaf mold",)}, ["leaf mold"]),
        ("tomato,early blight,", {"disease": "a fungus"}, ["blight"]),
        ("tomato,a virus,", {"disease": "mosaic virus"}, ["a virus"]),
    ],
)
def test_nothing_that_may_be_true_is_denied(job, tmp_path, machine, expert, never):
    job.source("council", f"image,crop,disease,pest\na.jpg,{machine}")
    job.decide("a.jpg", **expert)
    question = denied(conversations_of(job.project, tmp_path / "out")[0]["a.jpg"])
    assert [phrase for phrase in never if phrase in question] == []


def test_a_corrected_crop_is_what_is_denied(job, tmp_path):
    job.source("council", "image,crop,disease\na.jpg,tomato,early blight")
    job.decide("a.jpg", crop="potato")
    assert "tomato" in denied(conversations_of(job.project, tmp_path / "out")[0]["a.jpg"])


@pytest.mark.slow
def test_a_corrected_answer_is_preferred_to_the_one_it_replaced(job, tmp_path, load):
    job.asked()
    with pytest.raises(ReviewerError, match="an expert changed the diagnosis"):
        job.project.export(tmp_path / "out", format="trl-dpo", include="all")
    first, _, general = (question.id for question in job.card("Rice,Blast/a.jpg").questions)
    checks = (
        Checked(first, "corrected", answer="Young rice with blast."),
        Checked(general, "corrected", answer="Use less nitrogen."),
    )
    job.decide("Rice,Blast/a.jpg", about={"checks": checks})
    job.decide("Rice,Blast/b.jpg")
    job.project.export(tmp_path / "out", format="trl-dpo")
    pairs = {
        tuple(row[key][0]["content"][-1]["text"] for key in ("prompt", "chosen", "rejected"))
        for row in load(tmp_path / "out")["train"]
    }
    assert pairs == {
        ("What is in this picture?", "Young rice with blast.", "Rice with blast."),
        ("How do I control Rice Blast?", "Use less nitrogen.", "Plant resistant varieties."),
    }
    assert "2 for a corrected answer" in (tmp_path / "out" / "README.md").read_text()
