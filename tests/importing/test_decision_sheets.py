import pytest

from reviewer.importing.summary import UnmappedError


def sheet(job, text, name="returned.csv", **options):
    return job.project.import_decisions(job.table(name, text), **options)


def decided(job, *fields):
    rows = job.project.decisions().astype(object).fillna("")
    return sorted(rows[["image", "reviewer", "verdict", *(fields or ["disease"])]].to_numpy().tolist())


@pytest.mark.parametrize(
    ("headings", "first", "second"),
    [
        ("crop,expert1_disease,expert2_disease,expert2_note", "expert1", "expert2"),
        ("crop,Disease: Ann,Disease: Bo,Note: Bo", "ann", "bo"),
        ("crop,Ann,Bo,Bo comment", "ann", "bo"),
    ],
)
def test_a_column_for_each_expert_gives_a_decision_by_each_who_answered(job, headings, first, second):
    text = f"image,{headings}\na.jpg,tomato,early blight,leaf mold,Velvet\nb.jpg,tomato,late blight,,\nc.jpg,apple,,,"
    assert [row.row for row in sheet(job.usual(), text).left_out] == [4]
    assert decided(job, "disease", "note") == [
        ["a.jpg", first, "accept", "early blight", ""],
        ["a.jpg", second, "revise", "leaf mold", "Velvet"],
        ["b.jpg", first, "accept", "late blight", ""],
    ]
    assert sheet(job, text).decisions == 0


@pytest.mark.parametrize(
    "headings",
    ["crop,disease,corrected_disease", "crop,disease,Correction", "model_crop,model_disease,Disease (corrected)"],
)
def test_an_empty_correction_confirms_the_label_once_the_expert_has_reached_the_row(job, headings):
    rows = "a.jpg,Bo,tomato,early blight,leaf mold\nb.jpg,Bo,tomato,late blight,\nc.jpg,,apple,scab,"
    assert [row.row for row in sheet(job.usual(), f"image,reviewer,{headings}\n{rows}").left_out] == [4]
    assert decided(job, "crop", "disease") == [
        ["a.jpg", "Bo", "revise", "tomato", "leaf mold"],
        ["b.jpg", "Bo", "accept", "tomato", "late blight"],
    ]


def test_a_corrected_crop_or_class_replaces_the_crop(job):
    rows = "a.jpg,tomato,early blight,potato,\nb.jpg,tomato,late blight,,Apple scab"
    sheet(job.usual(), f"image,crop,disease,corrected_crop,corrected_label\n{rows}", reviewer="Bo")
    assert [row[3:] for row in decided(job, "crop", "disease")] == [["potato", "early blight"], ["apple", "scab"]]


@pytest.mark.parametrize(
    ("headings", "wrong", "right"),
    [
        ("disease,verdict", "Revise", "accept"),
        ("disease,Status", "revised", "accepted"),
        ("disease,Correct?", "no", "yes"),
        ("predicted_disease,verdict", "revise", "accept"),
    ],
)
def test_a_label_that_is_called_wrong_and_not_corrected_is_listed_and_never_accepted(job, headings, wrong, right):
    imported = sheet(job.usual(), f"image,{headings}\na.jpg,early blight,{wrong}\nb.jpg,late blight,{right}")
    assert [(row.row, "changes nothing" in row.reason) for row in imported.left_out] == [(2, True)]
    assert decided(job) == [["b.jpg", "returned", "accept", "late blight"]]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("june.csv", "image,disease,confidence\na.jpg,rust,0.83", "has confidence"),
        ("june.csv", "image,tomato|rust,tomato|healthy\na.jpg,0.7,0.3", "has tomato|rust"),
        ("form.csv", "image,disease,score,reviewer,verdict,correction\na.jpg,rust,0.83,,,", "has score"),
        ("june.csv", "image,pred_label\na.jpg,Tomato leaf mold", "has pred_label"),
        ("june.csv", "image,reviewer,disease\na.jpg,gpt-4o,rust", "its reviewer is 'gpt-4o'"),
        ("resnet50_predictions.csv", "image,disease\na.jpg,rust", "is named 'resnet50_predictions'"),
        ("june.csv", "image,disease,ann_disease\na.jpg,rust,scab", "several columns that could be the expert's"),
    ],
)
def test_a_sheet_in_doubt_writes_nothing_and_names_the_cause(job, name, text, cause):
    before = job.usual().dump()
    with pytest.raises(UnmappedError) as refusal:
        sheet(job, text, name)
    assert cause in str(refusal.value)
    assert job.dump() == before


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("Predrag.csv", "image,disease,confidence\na.jpg,rust,4", {}),
        ("model_checked.csv", "image,disease,camera model\na.jpg,rust,X100", {}),
        ("model.csv", "image,reviewer,disease,confidence\na.jpg,Claude,rust,0.8", {}),
        ("model.csv", "image,model_disease,confidence,expert_disease\na.jpg,scab,0.8,rust", {}),
        ("ann.csv", "image,reviewer,suggested,disease\na.jpg,Ann,early blight,rust", {}),
        ("ann.csv", "image,disease,confidence\na.jpg,rust,0.8", {"columns": {"metadata": "confidence"}}),
        ("ann.csv", "image,disease,ann_disease\na.jpg,scab,rust", {"columns": {"disease": "ann_disease"}}),
    ],
)
def test_an_experts_sheet_or_a_mapped_one_raises_no_doubt(job, name, text, options):
    sheet(job.usual(), text, name, **options)
    assert job.project.decisions().disease.tolist() == ["rust"]


def test_a_copy_of_a_source_is_doubted_until_a_row_differs_or_a_reviewer_is_named(job):
    job.source("field", text := "image,crop,disease\na.jpg,okra,rust\nb.jpg,okra,healthy")
    with pytest.raises(UnmappedError, match="just what the source field says of all its 2 photos"):
        sheet(job, text)
    assert not sheet(job, text.replace("rust", "leaf mold"), dry_run=True).doubts
    assert sheet(job, text, reviewer="Ann").decisions == 2


def test_an_experts_name_is_one_with_either_apostrophe(job):
    heading = "image,reviewer,crop,disease\n"
    sheet(job.usual(), f"{heading}a.jpg,N'Guessan,tomato,early blight")
    sheet(job, f"{heading}a.jpg,N’Guessan,tomato,early blight\nb.jpg,N’Guessan,tomato,late blight")
    assert [row[:2] for row in decided(job)] == [["a.jpg", "N'Guessan"], ["b.jpg", "N'Guessan"]]
