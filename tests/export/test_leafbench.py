from collections import Counter, defaultdict

import pytest

from tests.support import read_csv

VOCABULARY = """
    crop,disease,pathogen,scientific name,description
    teff,rust,fungus,Uromyces eragrostidis,Brown pustules on the blades.
    teff,streak,virus,Teff streak virus,Yellow streaks and no spots.
    teff,smudge,"fungal, bacterial",,
    teff,red dust,fungal,Uredo eragrostidis,
"""


def questions(folder):
    photos = {row["image"]: row for row in read_csv(folder / "labels.csv")}
    for row in read_csv(folder / "leafbench_test.csv"):
        options = [row[f"choice_{letter}"] for letter in "abcd" if row[f"choice_{letter}"]]
        yield row, photos[row["image_path"]], options, row[f"choice_{row['ground_truth'].lower()}"]


@pytest.fixture
def teff(job):
    job.project.import_labels(job.table("classes.csv", VOCABULARY))
    problems = ["rust", "streak", "healthy", "smudge"] * 12
    job.source(
        "council",
        "image,split,crop,disease\n"
        + "".join(f"{n}.jpg,test,teff,{problem}\n" for n, problem in enumerate([*problems, "rust"])),
    )
    job.sheet(
        "image,crop,disease,severity\n"
        + "".join(f"{n}.jpg,teff,{name},{['mild', 'severe', '', ''][n % 4]}\n" for n, name in enumerate(problems))
    )
    return job


def test_all_nine_tasks_have_one_right_answer_and_balanced_letters(teff, tmp_path):
    made = teff.project.export(tmp_path / "out", format="leafbench", include="all")
    rights, letters = defaultdict(set), defaultdict(Counter)
    for row, photo, options, right in questions(tmp_path / "out"):
        assert len(set(options)) == len(options) == (2 if row["task"] in ("HDC", "LSD", "DSC") else 4)
        letters[row["task"]][row["ground_truth"]] += 1
        if row["task"] == "LSD":
            own = {"rust": "raised pustules", "streak": "streaks"}.get(photo["disease"], "nothing")
            assert right == ("Yes" if own in row["question"] else "No")
        else:
            rights[row["task"], photo["disease"]].add(right)
    assert {task: answers for (task, disease), answers in rights.items() if disease == "rust"} == {
        "HDC": {"No"},
        "CSI": {"Teff"},
        "DI": {"Rust"},
        "PC": {"Fungus"},
        "SNC": {"Uromyces eragrostidis"},
        "SI": {"Brown pustules on the blades."},
        "LI": {"Raised pustules"},
        "DSC": {"Mild"},
    }
    assert (rights["HDC", "healthy"], rights["LI", "streak"]) == ({"Yes"}, {"Streaks or long lesions"})
    assert len(letters) == 9
    rusty = [options for _, photo, options, _ in questions(tmp_path / "out") if photo["disease"] == "rust"]
    assert {"Red dust", "Uredo eragrostidis", "Oomycete"}.isdisjoint(text for options in rusty for text in options)
    assert all(len(tally) > 1 and max(tally.values()) - min(tally.values()) <= 1 for tally in letters.values())
    assert (
        "Task PC needs a single problem with one pathogen type in the vocabulary, and so omits 12 photos: teff, smudge."
        in str(made)
    )
    assert [row["image"] for row in read_csv(tmp_path / "out" / "left_out.csv")] == ["48.jpg"]


def test_distractors_are_what_experts_confused_then_the_crops_own_and_never_another_name_for_it(teff, tmp_path):
    teff.sheet("image,disease\n48.jpg,ergot")
    teff.project.export(tmp_path / "out", format="leafbench")
    offered = [
        set(options)
        for row, photo, options, _ in questions(tmp_path / "out")
        if (row["task"], photo["disease"]) == ("DI", "rust")
    ]
    assert offered == [{"Rust", "Ergot", "Streak", "Smudge"}] * 12


def test_a_task_whose_facts_are_missing_is_left_out_and_reported(job, tmp_path):
    job.source("council", "image,split,crop,disease\na.jpg,test,teff,smudge")
    job.decide("a.jpg")
    summary = str(job.project.export(tmp_path / "out", format="leafbench"))
    assert {row["task"] for row, *_ in questions(tmp_path / "out")} == {"HDC", "CSI", "DI"}
    assert all(f"Task {task} is left out" in summary for task in ("PC", "SNC", "SI", "LI", "LSD", "DSC"))
