"""An export's manifest, its dataset card and its licences."""

import json
import zipfile

import pytest
from huggingface_hub import DatasetCard

from reviewer import ReviewerError
from reviewer.review.decisions import Checked
from tests.support import Job


def test_the_manifest_counts_by_split_and_class(job, tmp_path):
    job.source(
        "council",
        "image,split,crop,disease\n" + "".join(f"{n}.jpg,{'train' if n else 'test'},maize,rust\n" for n in range(23)),
    )
    job.decide("1.jpg", disease="smut")
    job.reject("2.jpg")
    summary = str(job.project.export(tmp_path / "out", format="csv", include="all"))
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_text())
    assert manifest["classes"] == [
        {"crop": "maize", "problem": "rust", "photos": {"test": 1, "train": 20}, "thin": False},
        {"crop": "maize", "problem": "smut", "photos": {"train": 1}, "thin": True},
    ]
    assert [manifest[key] for key in ("photos", "settled", "corrected", "left_out")] == [22, 1, 1, {"rejected": 1}]
    assert "under 20 training photos: maize, smut." in summary


def test_the_card_carries_stated_and_found_licences_as_text(job, tmp_path):
    (job.folder / "LICENSE-gpt.txt").write_text("Terms of the captions\n\n```\n<script>\n")
    (job.folder / "README.md").write_text("---\ntags:\n- leaves\nlicense: cc-by-4.0\n---\n")
    job.source("council", "image,crop,disease\na.jpg,maize,<b>rust|[x](y)", as_read=True)
    job.source("gpt", "image,caption\na.jpg,Pustules.")
    job.project.set_licence("Council", "CC-BY-NC-4.0, by *the lab*")
    with pytest.raises(ReviewerError, match="Choose from: photos, gpt, council"):
        job.project.set_licence("vendor", "MIT")
    job.project.export(tmp_path / "out", format="parquet", include="all")
    card = DatasetCard.load(tmp_path / "out" / "README.md")
    assert card.data.license == "other"
    for line in (
        "| photos | photos | cc-by-4.0 | README.md |",
        "| gpt | labels | Terms of the captions | LICENSE-gpt.txt |",
        r"| council | labels | CC-BY-NC-4.0, by \*the lab\* |  |",
        "    <script>",
        r"| maize | \<b\>rust\|\[x\](y) | 1 |",
    ):
        assert line in card.text.splitlines()


def licensed(job, folder, **options):
    exported = job.project.export(folder, **{"format": "csv", "include": "all"} | options)
    manifest = json.loads((exported.folder / "manifest.json").read_text())
    return {entry["name"]: entry["covers"] for entry in manifest["licences"]}


def test_the_card_lists_no_source_or_folder_that_gave_it_nothing(job, tmp_path):
    job.source("council", "image,crop,disease\na.jpg,maize,rust\nb.jpg,maize,rust")
    job.source("v1", "image,crop,disease\na.jpg,maize,rust")
    elsewhere = Job(job.project, tmp_path / "elsewhere")
    elsewhere.source("survey", "image,crop,disease\nc.jpg,teff,rust")
    job.decide("a.jpg")
    for name, licence in {"photos": "MIT", "council": "MIT", "v1": "CC-BY-NC-4.0"}.items():
        job.project.set_licence(name, licence)
    assert licensed(job, tmp_path / "settled", include="settled") == {"photos": "photos", "council": "labels"}
    assert DatasetCard.load(tmp_path / "settled" / "README.md").data.license == "mit"
    assert set(licensed(job, tmp_path / "all")) == {"photos", "council", "elsewhere", "survey"}
    assert "v1" in licensed(job, tmp_path / "learned", unreviewed="learned")
    assert len(job.project.licences()) == 5

    job.reject("b.jpg")
    assert licensed(job, tmp_path / "only-removals", include="changed", since=2) == {}


def test_the_card_keeps_the_dataset_that_brought_the_photos_and_what_experts_rewrote(job, tmp_path):
    job.source("published", "image,crop,disease\na.jpg,teff,smudge")
    job.source("council", "image,crop,disease\na.jpg,maize,rust")
    job.source("gpt", "image,caption\na.jpg,Maize with rust.")
    assert licensed(job, tmp_path / "before")["gpt"] == "labels"
    key = job.decide("a.jpg", disease="smut")  # which leaves the caption stale
    kept = {"photos": "photos", "published": "photos", "council": "labels"}
    assert licensed(job, tmp_path / "stale") == kept
    job.undo(key)
    job.decide("a.jpg", crop="sorghum", disease="smut", caption="Sorghum with smut.")
    assert licensed(job, tmp_path / "pairs", format="trl-dpo", include="settled") == kept | {"gpt": "labels"}


@pytest.mark.parametrize("is_undone", [False, True])
def test_the_card_keeps_a_dataset_whose_photos_were_imported_before_it(job, tmp_path, is_undone):
    job.photo("a.jpg")
    job.project.import_labels(job.folder)
    if is_undone:
        job.project.undo_import(1)
    job.source("published", "image,crop,disease\na.jpg,teff,smudge")
    job.source("council", "image,crop,disease\na.jpg,maize,rust")
    assert licensed(job, tmp_path / "out") == {"photos": "photos", "published": "photos", "council": "labels"}


def test_the_card_keeps_a_source_that_gave_only_questions(job, tmp_path):
    job.source("council", "image,crop,disease\na.jpg,rice,blast")
    job.source("quiz", "image,question,answer\na.jpg,What is in this picture?,Rice with blast.")
    assert licensed(job, tmp_path / "out", format="llava")["quiz"] == "labels"


def test_the_card_lists_a_source_of_questions_only_where_the_format_quotes_it(job, tmp_path):
    job.source("council", "image,crop,disease,caption\na.jpg,rice,blast,Grey spots.\nb.jpg,rice,smut,Black grains.")
    job.source("quiz", "image,question,answer\na.jpg,Which part is this?,A stem.")
    job.source("exam", "image,question,answer\na.jpg,How old is the plant?,Young.")
    [part] = (question.id for question in job.card("a.jpg").questions if "part" in question.exchange.question)
    job.decide("a.jpg", about={"checks": (Checked(part, "corrected", answer="A leaf."),)})
    job.decide("b.jpg")

    def askers(name, **options):
        return {"quiz", "exam"} & set(licensed(job, tmp_path / name, include="settled", **options))

    assert askers("table") == askers("chat", format="llava") == {"quiz", "exam"}
    assert askers("pairs", format="trl-dpo") == {"quiz"}
    assert askers("benchmark", format="leafbench") == askers("captions", format="llava", captions_only=True) == set()


def test_a_zips_licence_is_kept_and_a_missing_one_is_pointed_out(job, tmp_path):
    with zipfile.ZipFile(tmp_path / "leaves.zip", "w") as archive:
        archive.write(job.photo("a.jpg"), "leaves/Maize,Rust/a.jpg")
        archive.writestr("LICENSE", "MIT License")
    job.project.import_labels(tmp_path / "leaves.zip")
    assert job.project.licences()["licence"].tolist() == ["MIT License"]
    job.source("council", "image,disease\nb.jpg,rust")
    assert "No licence is known for photos; council." in str(
        job.project.export(tmp_path / "out", format="csv", include="all")
    )


def test_the_card_states_the_audit_and_the_experts_agreement_as_of_the_export(job, tmp_path):
    job.source("council", "image,crop,disease\n" + "".join(f"{n}.jpg,maize,rust\n" for n in range(40)))
    early = job.project.export(tmp_path / "early", format="csv", include="all")
    for n in range(40):
        for expert in ("Ann", "Bo") if n < 20 else ("Ann",):
            job.decide(f"{n}.jpg", expert, disease="smut" if n < 10 else "rust")
    job.project.import_labels(job.table("v1.csv", "image,crop,disease\n0.jpg,maize,smut"), trained_on=early)
    job.project.export(tmp_path / "out", format="csv")
    card = (tmp_path / "out" / "README.md").read_text()
    assert "| v1 | diagnosis" not in card  # it has learned the answers
    assert "| council | diagnosis | 75.0% (75.0% to 75.0%) | 40 |" in card  # 30 of 40, and every photo is counted
    assert "| diagnosis | 20 | 1.00 (" in card
    review = json.loads((tmp_path / "out" / "manifest.json").read_text())["review"]
    assert (review["audited"], review["sources"][0]["estimate"], review["experts"][0]["alpha"]) == (40, 0.75, 1)
    then = (job.project.remake(early.number, tmp_path / "again").folder / "README.md").read_text()
    assert "too few to estimate" in then
    assert "was not measured" in then
