import json

import pytest

import reviewer
from reviewer import ReviewerError
from reviewer.labels import vocabulary
from reviewer.review import decisions
from reviewer.services import names as name_service
from tests.support import read_csv, run


def agreed(job, source):
    rate = job.project.report()["sources"][source]["diagnosis"]
    return rate["agreed"], rate["n"]


@pytest.fixture
def beans(job):
    job.source("council", "image,crop,disease\na.jpg,Faba_Bean,chocolate spot\nb.jpg,faba bean,rust")
    job.source("model", "image,crop,disease\na.jpg,fava bean,Chocolate  Spot\nb.jpg,fava bean,rust")
    return job


def test_typeset_apostrophes_and_dashes_are_no_revision(job):
    job.source("council", "image,crop,disease\na.jpg,corn,Stewart's wilt\nb.jpg,teff,head-smudge")
    job.sheet("image,crop,disease\na.jpg,corn,Stewart\u2019s wilt\nb.jpg,teff,head\u2013smudge")
    assert job.project.decisions().verdict.tolist() == ["accept", "accept"]
    assert agreed(job, "council") == (2, 2)


def test_synonyms_and_spacing_never_disagree_and_the_first_spelling_is_shown(job):
    job.source("council", "image,crop,disease\na.jpg,Corn,Northern Leaf Blight\nb.jpg,teff,head smudge")
    job.source("model", "image,crop,disease\na.jpg,maize,northern_leaf_blight\nb.jpg,TEFF,HeadSmudge")
    job.decide("a.jpg", crop="Maize")
    job.decide("b.jpg")
    assert agreed(job, "model") == (2, 2)
    assert job.project.decisions().verdict.tolist() == ["accept", "accept"]
    assert job.project.labels("model")[["crop", "disease"]].to_numpy().tolist() == [
        ["corn", "northern leaf blight"],
        ["teff", "head smudge"],
    ]


def test_a_near_match_is_suggested_and_counts_as_different_until_merged(beans, tmp_path):
    beans.decide("a.jpg")
    beans.decide("b.jpg", crop="fava bean")
    assert [set(pair) for pair in beans.project.name_suggestions()[["name", "into"]].to_numpy()] == [
        {"faba bean", "fava bean"}
    ]
    before = beans.project.report()
    assert (agreed(beans, "model"), before["verdicts"]["revise"]) == ((1, 2), 1)

    beans.project.merge_names("Fava Bean", "faba bean")
    assert (agreed(beans, "model"), agreed(beans, "council")) == ((2, 2), (2, 2))
    assert beans.project.report()["verdicts"]["revise"] == 0
    assert beans.project.name_suggestions().empty

    beans.project.undo_name_change()
    assert beans.project.report() == before

    beans.project.merge_names("Fava Bean", "faba bean")
    beans.project.export(tmp_path / "out", format="csv")
    assert {row["crop"] for row in read_csv(tmp_path / "out" / "labels.csv")} == {"faba bean"}


def test_a_name_taken_from_a_source_stays_that_source_s_when_the_merge_is_undone(beans):
    beans.project.merge_names("faba bean", "fava bean")
    beans.decide("a.jpg")
    beans.project.undo_name_change()
    assert beans.final("a.jpg").crop == "faba bean"
    assert beans.project.decisions().verdict.tolist() == ["accept"]


def test_a_merge_while_the_form_is_open_makes_no_revision(beans):
    answer = beans.answer("a.jpg")
    beans.project.merge_names("faba bean", "fava bean")
    assert decisions.decide(beans.store, "expert", answer) == "accept"


def test_a_merge_settles_a_dispute_of_spelling_and_a_rebuild_agrees(beans):
    beans.decide("a.jpg", "one")
    beans.decide("a.jpg", "two", crop="fava bean")
    assert beans.final("a.jpg").status == "disputed"
    beans.project.merge_names("faba bean", "fava bean")
    labels = beans.project.labels()
    assert beans.final("a.jpg")[["status", "crop"]].tolist() == ["settled", "fava bean"]
    beans.project.check(rebuild=True)
    assert beans.project.labels().equals(labels)


def test_a_problem_can_be_renamed_on_one_crop(job):
    job.source("council", "image,crop,disease\na.jpg,teff,blotch\nb.jpg,enset,blotch")
    job.project.rename_name("blotch", "zonate eyespot", crop="teff")
    assert job.project.labels("council").disease.tolist() == ["zonate eyespot", "blotch"]


def test_keeping_names_apart_ends_a_suggestion_and_a_synonym(beans):
    beans.source("more", "image,crop,disease\nc.jpg,corn,rust\nd.jpg,maize,rust")
    beans.project.separate_names("faba bean", "fava bean")
    beans.project.separate_names("corn", "maize")
    assert beans.project.name_suggestions().empty
    assert beans.project.labels("more").crop.tolist() == ["corn", "maize"]


@pytest.mark.parametrize(
    ("method", "names", "message"),
    [
        ("merge_names", ("fabba", "fava bean"), "There is no name 'fabba'"),
        ("merge_names", ("faba bean", "broadbeen"), "to use a new name, rename"),
        ("rename_name", ("faba bean", "fava bean"), "merge them"),
        ("merge_names", ("corn", "maize"), "one name already"),
        ("rename_name", ("healthy", "fine"), "fixed meaning"),
        ("undo_name_change", (), "no change of names to undo"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(beans, method, names, message):
    before = beans.dump()
    with pytest.raises(ReviewerError, match=message):
        getattr(beans.project, method)(*names)
    assert beans.dump() == before


def test_a_project_s_own_vocabulary_merges_describes_and_can_be_undone(beans):
    table = "crop,disease,synonyms,description\nbroad bean,,faba bean; fava bean,\nbroad bean,rust,,Brown pustules."
    beans.project.import_labels(beans.table("classes.csv", table))
    assert set(beans.project.labels("model").crop) == {"broad bean"}
    assert beans.card("b.jpg").details["broad bean, rust"] == "Brown pustules. — classes.csv"
    beans.project.undo_name_change()
    assert set(beans.project.labels("model").crop) == {"fava bean"}


def test_starter_descriptions_say_that_they_are_model_written(job):
    described = job.usual().project.names().dropna(subset="description")
    assert len(described) > 50
    assert set(described.described_by) == {"starter (model-written)"}


def test_the_four_head_model_s_two_spellings_of_one_bean_are_suggested(data, tmp_path):
    with reviewer.open(tmp_path / "p") as project:
        project.import_labels(data / "digigreen" / "crop_vocab.json")
        assert {"faba bean", "fava bean"} in map(set, project.name_suggestions()[["name", "into"]].to_numpy())


@pytest.mark.slow
def test_the_command_line_merges_lists_and_undoes(beans):
    folder = beans.project.folder
    beans.decide("a.jpg")
    assert "crop,faba bean,fava bean" in run(folder, "names", "suggest").stdout.replace(
        "fava bean,faba", "faba bean,fava"
    )
    assert "Merged" in run(folder, "names", "merge", "fava bean", "faba bean").stderr
    assert json.loads(run(folder, "report", "--json").stdout)["sources"]["model"]["crop"]["agreed"] == 1
    assert "crop,,faba bean,5,fava bean" in run(folder, "names").stdout
    number = run(folder, "names", "history").stdout.splitlines()[1].partition(",")[0]
    assert "Undone" in run(folder, "names", "undo", number).stderr
    assert agreed(beans, "model") == (0, 1)


def test_a_spelling_that_only_a_dispute_holds_can_be_merged(job):
    job.voted().decide("agreed.jpg", "one", disease="smudge")
    job.decide("agreed.jpg", "two", disease="smudgy ears")
    assert job.final("agreed.jpg").status == "disputed"
    job.project.merge_names("smudgy ears", "smudge")
    assert (job.final("agreed.jpg").status, job.final("agreed.jpg").disease) == ("settled", "smudge")


def test_a_name_of_two_kinds_is_refused_with_advice_for_each_front(job):
    job.source("council", "image,crop,disease,stage,severity\na.jpg,teff,rust,moderate,moderate")
    with pytest.raises(ReviewerError) as refusal:
        name_service.change(job.project._handle, "rename", "moderate", "middle", None, None)
    for front, advice in {"page": "Press Change", "cli": "(--kind)", "python": "`kind=`"}.items():
        assert "stage and severity" in refusal.value.message.worded(front)
        assert advice in refusal.value.message.worded(front)
    assert job.project.rename_name("moderate", "middle", kind="stage") == "Renamed “moderate” to “middle”."


def test_a_vocabulary_keeps_the_fingerprint_that_earlier_releases_stored(beans):
    beans.project.import_labels(beans.table("classes.csv", "crop,disease,description\nteff,rust,Brown pustules."))
    with beans.store.read() as conn:
        stored = vocabulary.load(conn).changes[-1].other
    assert stored == "3a0d362d1949e304"  # as the first release stored it
