import json
import shutil

import pytest

import reviewer
from reviewer.evaluation.vqa import leafbench
from reviewer.evaluation.vqa.dataset import Question
from reviewer.modelling.optional_deps import DEFAULT_MODEL
from tests.support import read_csv, run
from tests.tiny import Interrupting

HEADINGS = "image_path,task,question,choice_a,choice_b,choice_c,choice_d,ground_truth"


def test_cddms_own_rule_gives_the_published_counts_with_no_project(data, tmp_path):
    result = run(tmp_path / "none", "evaluate", data / "cddm" / "model_answers.json", "--json")
    scores = json.loads(result.stdout)["cddm"]
    assert [(part["own_rule"]["right"], part["own_rule"]["n"]) for part in scores.values()] == [
        (2123, 3963),
        (709, 2813),
    ]
    assert [part["strict"]["n"] for part in scores.values()] == [3963, 2813]
    assert all(0 < part["strict"]["right"] < part["own_rule"]["right"] for part in scores.values())
    assert not (tmp_path / "none").exists()


def test_the_gold_answers_get_a_full_strict_score(project, data, job):
    rows = json.loads((data / "cddm" / "disease_diagnosis.json").read_text(encoding="utf-8"))
    file = job.table("gold.json", json.dumps([{**row, "prediction": row["answer"]} for row in rows]))
    assert [part["strict"]["accuracy"] for part in project.evaluate_answers(file)["cddm"].values()] == [1, 1]


@pytest.mark.parametrize(
    ("reply", "own", "strict"),
    [
        ("This corn leaf has Leaf Rust.", (1, 1), (1, 1)),
        ("This is not a corn leaf, and it doesn't have leaf rust.", (1, 1), (0, 0)),
        ("Neither corn nor wheat. Leaf rust is not present.", (1, 1), (0, 0)),
        ("No, this is corn with leaf rust, not northern leaf blight.", (1, 1), (1, 1)),
        ("Corn or wheat, with leaf rust or powdery mildew.", (1, 1), (0, 0)),
        ("The corner of a leaf.", (1, 0), (0, 0)),
        ("Maize with common rust.", (0, 0), (1, 1)),
    ],
)
def test_the_strict_score_understands_negation_hedging_and_synonyms(job, reply, own, strict):
    row = {
        "image": "x/Corn,Leaf Rust/1.jpg",
        "question": "What?",
        "answer": "A corn leaf with Leaf Rust.",
        "reply": reply,
    }
    scores = job.project.evaluate_answers(job.table("one.jsonl", json.dumps(row)))["cddm"].values()
    assert [tuple(part[rule]["right"] for part in scores) for rule in ("own_rule", "strict")] == [own, strict]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        *(
            (reply, "Leaf spot")
            for reply in ("B", "b.", "(B) Leaf spot", "Answer: B", "The answer is **B**.", "leaf spot")
        ),
        *(
            (reply, "Leaf spot")
            for reply in ("The answer is B because", "Option B is right", "B, as", "Answer: b", "It is B.")
        ),
        *((reply, None) for reply in ("B or C", "A. solani", "It is not a fungus.")),
        ("The answer is a fungus", "A fungus"),
        ("Not a leaf spot but a fungus", "A fungus"),
        ("A fungus", "A fungus"),
        ("A leaf with grey leaf spot", "Grey leaf spot"),
        *((reply, None) for reply in ("D", "", "A fungus or a leaf spot", "Cannot say")),
    ],
)
def test_a_reply_picks_one_option_by_letter_or_in_words(reply, expected):
    question = Question(1, "a.jpg", "Which?", "Leaf spot", ("Grey leaf spot", "Leaf spot", "A fungus"), "DI", reply)
    assert leafbench.picked_option(question) == expected


@pytest.mark.parametrize(("asked", "yes"), [("Is this leaf healthy?", "healthy"), ("Is it diseased?", "diseased")])
def test_a_clip_like_model_is_given_what_yes_means(asked, yes):
    question = Question(1, "a.jpg", asked, "Yes", ("No", "Yes"), "HDC", None)
    assert leafbench.clip_prompts(question)[1] == f"a photo of a {yes} leaf"


def test_a_reply_that_opens_with_yes_is_a_yes():
    question = Question(1, "a.jpg", "Healthy?", "Yes", ("Yes", "No"), "HDC", "Yes, there is no sign of disease.")
    assert leafbench.picked_option(question) == "Yes"


def test_each_of_the_nine_tasks_is_scored_and_a_bad_row_is_listed(job):
    rows = [f"a.jpg,{task},Which?,W,X,Y,Z,B,B" for task in leafbench.TASKS]
    rows += ["a.jpg,DC,Which?,W,X,Y,Z,B,C", "a.jpg,HDC,Healthy?,Yes,No,,,A,", "a.jpg,PC,Which?,W,X,Y,Z,F,A"]
    rows += ["a.jpg,PC,Which?,W,,Y,Z,C,C"]
    file = job.table("answers.csv", "\n".join([f"{HEADINGS},prediction", *rows]))
    result = job.project.evaluate_answers(file)
    bench = result["leafbench"]
    assert {task: share["accuracy"] for task, share in bench["tasks"].items()} == dict.fromkeys(leafbench.TASKS, 1) | {
        "DI": 0.5,
        "HDC": 0.5,
    }
    assert (bench["all"]["accuracy"], bench["mean"], bench["unreadable"]) == (9 / 11, 8 / 9, 1)
    assert [(problem["row"], problem["reason"]) for problem in result["left_out"]] == [
        (13, "its answer 'F' is none of its options"),
        (14, "an option between others is empty, so a reply's letter is ambiguous"),
    ]
    assert result["empty_replies"] == 1
    assert "lesion type" in run(job.project.folder, "evaluate", file).stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADINGS}\na.jpg,DI,Which?,W,X,Y,Z,B", "no column of replies"),
        ("image,crop\na.jpg,teff", "import it and name"),
    ],
)
def test_a_table_with_nothing_to_score_says_what_it_lacks(job, text, message):
    with pytest.raises(reviewer.ReviewerError, match=message):
        job.project.evaluate_answers(job.table("table.csv", text))


def test_siglip_answers_the_products_own_leafbench_export(job, data, tmp_path):
    rows = [row for row in read_csv(data / "plantdoc" / "published.csv") if row["crop"] in ("maize", "strawberry")][
        ::70
    ]
    for number, row in enumerate(rows):
        shutil.copy(data / "plantdoc" / row["image"], job.folder / f"{number}.jpg")
    labels = "image,split,crop,disease\n" + "".join(
        f"{n}.jpg,test,{r['crop']},{r['disease']}\n" for n, r in enumerate(rows)
    )
    job.source("dataset", labels)
    job.sheet(labels)
    job.project.export(tmp_path / "bench", format="leafbench")
    tasks = job.project.evaluate_answers(tmp_path / "bench" / "leafbench_test.csv", model=DEFAULT_MODEL)["leafbench"][
        "tasks"
    ]
    assert tasks["CSI"]["n"] == tasks["HDC"]["n"] == len(rows)
    assert min(tasks["CSI"]["accuracy"], tasks["HDC"]["accuracy"]) >= 0.75


def test_a_generative_models_replies_are_saved_resumed_and_scored_again_from_the_file(job, speaker, tmp_path):
    rows = [f"/elsewhere/{job.photo(f'{n}.jpg').name},DI,Which?,W,X,Y,Z,B" for n in range(20)]
    file, saved = (
        job.table("bench.csv", "\n".join([HEADINGS, *rows, "gone.jpg,DI,Which?,W,X,Y,Z,B"])),
        tmp_path / "r.jsonl",
    )
    with pytest.raises(KeyboardInterrupt):
        job.project.evaluate_answers(file, model=speaker, save=saved, progress=Interrupting("Answering", 3))
    assert len(saved.read_text().splitlines()) == 3
    saved.write_bytes(saved.read_bytes()[:-20])
    result = job.project.evaluate_answers(file, model=speaker, save=saved)
    assert result["questions"] == len(saved.read_text().splitlines()) == 20
    assert [problem["value"] for problem in result["left_out"]] == ["gone.jpg"]
    assert job.project.evaluate_answers(saved)["leafbench"] == result["leafbench"]
    with pytest.raises(reviewer.ReviewerError, match="something other than this model's replies"):
        job.project.evaluate_answers(file, model=speaker, save=job.table("mine.jsonl", "my notes"))
