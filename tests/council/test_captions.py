import pytest

import reviewer
from reviewer_db.records import Label
from tests.support import read_csv, run


def naming(seen):
    return {"caption": "A {crop} leaf: {problem}.".format(**seen.given)}


def waiting(job, status):
    return sorted(job.project.queue(status=status).image)


def test_a_caption_is_guided_by_the_description_of_its_stage(job, provider):
    job.source("dataset", "image,crop,disease,stage\na.jpg,teff,smudge,early\nb.jpg,teff,smudge,\nc.jpg,teff,blotch,")
    job.project.import_descriptions(job.table("texts.csv", 'crop,disease,early,late\nTeff,Smudge,"Say ""no"".",Sooty.'))
    provider.set_members(job.project, first=naming, second=naming)
    assert "no reference description to guide their captions: teff, blotch." in str(job.project.caption(dry_run=True))
    assert job.project.caption().source == "captions@1"
    assert sorted(str(request.given.get("reference_description")) for request in provider.asked("first")) == [
        "None",
        """{'early': 'Say "no".', 'late': 'Sooty.'}""",
        """{'early': 'Say "no".'}""",
    ]
    card = job.card("c.jpg")
    assert card.start.label.caption == "A teff leaf: blotch."
    assert card.columns[1].label == Label(caption="A teff leaf: blotch.")
    assert job.project.report()["sources"]["captions"]["diagnosis"]["n"] == 0


@pytest.mark.parametrize("apart", [False, True])
def test_stale_captions_alone_are_rewritten_for_the_correction_and_go_back_for_review(job, provider, apart):
    if apart:
        job.source("dataset", "image,crop,disease\n" + "".join(f"{n}.jpg,maize,rust\n" for n in range(4)))
        job.source("gpt", "image,caption\n" + "".join(f"{n}.jpg,Orange pustules.\n" for n in range(4)))
        job.project.settings(audit_share=0)
    else:
        job.rusty(4)
    job.decide("0.jpg", disease="gray leaf spot")
    job.decide("1.jpg", disease="healthy", caption=None)
    job.decide("2.jpg")
    provider.set_members(job.project, one=naming)
    assert job.project.caption(stale=True).requests == 2
    assert waiting(job, "new captions") == ["0.jpg", "1.jpg"]
    assert job.card("3.jpg").start.label.caption == "Orange pustules."
    assert job.final("0.jpg").caption_state == "stale"
    job.decide("0.jpg", about={"role": "caption"})
    assert (job.final("0.jpg").caption, job.final("0.jpg").caption_state) == (
        "A maize leaf: gray leaf spot.",
        "confirmed",
    )
    assert waiting(job, "new captions") == ["1.jpg"]
    assert "Nothing new" in str(job.project.caption(stale=True))
    assert job.project.caption().requests == 1


def test_a_written_caption_goes_stale_with_its_diagnosis_and_is_not_exported(job, provider, tmp_path):
    provider.set_members(job.rusty(2).project, one=naming)
    job.project.caption()
    job.decide("0.jpg", disease="healthy")
    job.project.export(tmp_path / "out", format="csv", include="all")
    rows = {row["image"]: (row["caption"], row["caption_source"]) for row in read_csv(tmp_path / "out" / "labels.csv")}
    assert rows == {"0.jpg": ("", ""), "1.jpg": (f"A maize leaf: {provider.seen[0].given['problem']}.", "captions@1")}


@pytest.mark.parametrize(
    ("caption", "stored"),
    [
        ("A leaf with brown lesions, typical of a fungal infection.", False),
        ("A green leaf with no lesions, pustules or other signs of infection.", True),
        ("The leaf is smooth, and free of lesions.", True),
    ],
)
def test_a_healthy_plant_has_no_symptoms_in_its_caption(job, provider, caption, stored):
    job.source("dataset", "image,crop,disease\na.jpg,teff,healthy\nb.jpg,teff,smudge\nc.jpg,teff,")
    provider.set_members(job.project, one={"caption": caption})
    assert "Left out for lack of a diagnosis: 1 photo." in str(job.project.caption(dry_run=True))
    job.project.caption()
    assert sorted(job.project.labels("captions").image) == ["a.jpg"] * stored + ["b.jpg"]


@pytest.mark.parametrize(
    "reply",
    [
        {"caption": "A tomato leaf with early blight."},
        {"caption": ""},
        {"caption": "I'm sorry, but I can't identify this."},
        "I cannot help.",
    ],
)
def test_a_caption_against_the_label_or_a_refusal_in_words_is_not_stored(job, provider, reply):
    provider.set_members(job.rusty(2).project, one=reply)
    with pytest.raises(reviewer.ReviewerError, match="Not used: 2"):
        job.project.caption()
    assert job.card("0.jpg").start.label.caption == "Orange pustules."


def test_confirmed_captions_are_shown_as_examples_and_rejected_photos_are_skipped(job, provider):
    provider.set_members(job.rusty(3).project, one=naming)
    job.decide("0.jpg", caption="Cinnamon pustules on both sides.")
    job.reject("1.jpg")
    job.project.caption(examples=1)
    [seen] = provider.seen
    assert len(seen.files) == 2
    assert '{"caption": "Cinnamon pustules on both sides."}' in seen.text


def test_descriptions_make_the_round_trip_and_follow_a_renaming(job):
    job.rusty(1).project.import_descriptions(job.table("texts.csv", "crop,problem,late\ncorn,rust,Black pustules."))
    printed = job.table("printed.csv", run(job.project.folder, "descriptions").stdout)
    assert job.project.import_descriptions(printed) == "Changed 0 descriptions."
    job.project.rename_name("rust", "red dust", crop="maize")
    assert job.project.descriptions()[["problem", "late"]].values.tolist() == [["red dust", "Black pustules."]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("crop,problem,early\nteff,rust,A.\nteff,,B.", "row 3 names no problem"),
        ("crop,problem,early\nteff,rust,A.\nteff,Rust,B.", "row 3 gives a class a second early text"),
        ("crop,problem,text\nteff,rust,A.", "has no descriptions"),
    ],
)
def test_a_faulty_table_of_descriptions_changes_nothing(job, text, message):
    before = job.rusty(1).dump()
    with pytest.raises(reviewer.ReviewerError, match=message):
        job.project.import_descriptions(job.table("texts.csv", text))
    assert job.dump() == before
