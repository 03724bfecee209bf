import json

import pandas as pd
import pytest

from reviewer import ReviewerError

RUST, HEALTHY = "images/Apple,Leaf Rust/1.jpg", "images/Corn,Healthy/1.jpg"


def llava(id, image, *texts):
    turns = [{"from": ("human", "gpt")[n % 2], "value": "<image>\n" * (n == 0) + text} for n, text in enumerate(texts)]
    return {"id": id, "image": image, "conversations": turns}


def qwen(id, image, *texts):
    first = f"Picture 1: <img>{image}</img>\n"
    turns = [{"from": ("user", "assistant")[n % 2], "value": first * (n == 0) + text} for n, text in enumerate(texts)]
    return {"id": id, "conversations": turns}


@pytest.mark.parametrize("row", [llava, qwen])
def test_conversations_find_their_photos_behind_other_machines_prefixes(job, row):
    job.photo(RUST), job.photo(HEALTHY)
    rows = [
        row("c1", f"/dataset/{RUST}", "What is this?", "An apple leaf.", "How is Leaf Rust controlled?", "Spray."),
        row("c2", "D:\\lab\\" + RUST.replace("/", "\\"), "Is it healthy?", "No."),
        row("c3", "dataset01/Corn,Healthy/1.jpg", "Which crop?", "Corn."),
        row("c4", "/dataset/images/Rice,Blast/1.jpg", "Which crop?", "Rice."),
        row("c5", "1.jpg", "Which crop?", "Rice."),
        row("c6", RUST, "Unanswered?"),
    ]
    imported = job.project.import_labels(job.table("train.json", json.dumps(rows, indent=1)))
    reasons = {4: "no such file", 5: "fits photos in several folders", 6: "no question"}
    assert {problem.row: reasons[problem.row] in problem.reason for problem in imported.left_out} == dict.fromkeys(
        reasons, True
    )
    assert job.project.labels(questions=True)[["image", "question", "answer", "about_class"]].to_numpy().tolist() == [
        [RUST, "What is this?", "An apple leaf.", False],
        [RUST, "Is it healthy?", "No.", False],
        [RUST, "How is Leaf Rust controlled?", "Spray.", True],
        [HEALTHY, "Which crop?", "Corn.", False],
    ]
    assert job.project.labels("train").disease.tolist() == ["leaf rust", "healthy"]


def test_an_interrupted_conversation_file_finishes_with_nothing_doubled(job):
    job.photo(RUST)
    file = job.table("train.json", json.dumps([llava(f"c{n}", RUST, f"Question {n}?", "x" * 600) for n in range(2100)]))

    def interrupt(step, done, total):
        if step == "Importing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job.project.import_labels(file, progress=interrupt)
    assert "100 conversations as source train (kind dataset, version 1)" in str(job.project.import_labels(file))
    assert sorted(job.project.labels(questions=True).question) == sorted(f"Question {n}?" for n in range(2100))


def test_a_conversation_file_cut_short_changes_nothing(job):
    job.photo(RUST)
    whole = json.dumps([llava(f"c{n}", RUST, "What?", "Rust.") for n in range(300)])
    with pytest.raises(ReviewerError, match=r"row 300, is not JSON \(it ends too soon\)"):
        job.project.import_labels(job.table("train.json", whole[:-20]))
    assert not job.project.folder.exists()


LEAFBENCH = {
    "2.0": ["image_path", "question", "choice_a", "choice_b", "choice_c", "choice_d", "ground_truth", "task"],
    "1.0": ["image_path", "question", "A", "B", "C", "D", "answer", "question_type"],
}


@pytest.mark.parametrize(("version", "task"), [("2.0", "DI"), ("1.0", "DC")])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_leafbench_choices_keep_their_options_and_task(job, version, task, ending):
    job.photo(image := "coffee-miner/1.jpg")
    rows = [
        [image, "Which disease?", "Rust", "Miner", "Phoma", "None", "B", task],
        [image, "Is it healthy?", "Yes", "No", None, None, "B", "HDC"],
        [image, "Which crop?", "Tea", "Coffee", None, None, "D", "CSI"],
    ]
    file = job.folder / f"bench.{ending}"
    getattr(pd.DataFrame(rows, columns=LEAFBENCH[version]), f"to_{ending}")(file, index=False)
    [problem] = job.project.import_labels(file).left_out
    assert "'D' is none of its options" in problem.reason
    assert sorted(job.project.labels(questions=True)[["task", "answer", "options"]].to_numpy().tolist()) == [
        ["DI", "Miner", '["Rust", "Miner", "Phoma", "None"]'],
        ["HDC", "No", '["Yes", "No"]'],
    ]
    assert job.card(image).start.label[:2] == ("coffee", "leaf miner")


def test_leafnet_captions_give_the_crop_and_disease(job):
    captions = {
        "a image of Black Pepper leaves diseased by Leaf Blight with symptoms of spots": "black pepper,leaf blight",
        "a image of Tomato healthy leaves with leaves appearing normal": "tomato,healthy",
        "a image of Mango leaves diseased by Healthy Leaves with symptoms of nothing": "mango,healthy",
        "An image of healthy Grape leaves showing of Leaves appear normal and healthy.": "grape,healthy",
        "A leaf on a table": ",",
    }
    job.source("leafnet", "image,caption\n" + "\n".join(f"{n}.jpg,{caption}" for n, caption in enumerate(captions)))
    labels = job.project.labels("leafnet").astype(object).fillna("")
    assert dict(zip(labels.caption, labels.crop + "," + labels.disease, strict=True)) == captions
