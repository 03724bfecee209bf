import json

import numpy as np
import pytest

from reviewer import ReviewerError
from reviewer.labels import vocabulary
from reviewer_db.records import Diagnosis


def classes(project):
    with project._handle.store.read() as conn:
        return {diagnosis: term for diagnosis, (_, term) in vocabulary.load(conn).classes.items()}


def test_leafnets_class_table_gives_reference_descriptions(project, data):
    file = data / "leafnet/class_description.json"
    assert project.import_labels(file).left_out == ()
    scab, term = json.loads(file.read_text(encoding="utf-8"))[0], classes(project)[Diagnosis("apple", "scab")]
    assert (term.description, term.scientific_name) == (scab["description"], scab["Tên khoa học"])
    assert "Nothing changed" in str(project.import_labels(file))


def test_a_table_of_classes_brings_synonyms(job):
    table = 'crop,disease,synonyms,category\nteff,,tef,\nteff,smudge,"head smudge, helminthosporium",disease'
    job.project.import_labels(job.table("names.csv", table))
    job.source("model", "image,crop,disease\na.jpg,Tef,Head_Smudge")
    assert job.project.labels("model")[["crop", "disease"]].to_numpy().tolist() == [["teff", "smudge"]]


def test_the_four_head_files_give_names_and_the_pairs_that_the_mask_allows(job):
    job.table("crop_vocab.json", '{"teff": 1, "enset": 0}')
    job.table("disease_vocab.json", '{"xanthomonas wilt": 0, "smudge": 1, "sheath rot": 2}')
    job.table("pest_vocab.json", '{"shoot fly": 0}')
    np.save(mask := job.folder / "crop_disease_mask.npy", np.ones((3, 2)))
    with pytest.raises(ReviewerError, match=r"shape \(3, 2\)"):
        job.project.import_labels(job.folder)
    np.save(mask, np.array([[1, 0, 1], [0, 1, 0]], dtype=bool))
    job.project.import_labels(mask)
    terms = classes(job.project)
    assert {diagnosis for diagnosis in terms if diagnosis.crop in ("teff", "enset") and diagnosis.problem} == {
        ("enset", "xanthomonas wilt"),
        ("enset", "sheath rot"),
        ("teff", "smudge"),
    }
    assert terms[Diagnosis(None, "shoot fly")].category == "pest"


def test_loading_the_real_vocabularies_merges_none_of_cddms_classes(project, data):
    for folder in ("digigreen", "leafnet", "cddm/images"):
        project.import_labels(data / folder)
    assert len(project.labels("images").groupby(["crop", "disease"])) == 60
