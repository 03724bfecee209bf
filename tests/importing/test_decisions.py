from tests.support import read_csv


def test_published_plantdoc_labels_give_the_known_figures(project, data):
    for name in ("model", "council"):
        project.import_labels(data / "plantdoc" / f"{name}.csv")
    project.import_decisions(data / "plantdoc" / "published.csv")
    report = project.report()
    assert report["verdicts"] == {"accept": 1293, "revise": 492, "reject": 0}
    assert report["sources"]["model"]["diagnosis"]["agreed"] == 1240
    assert report["sources"]["council"]["crop"]["agreed"] == 1610
    assert report["sources"]["council"]["diagnosis"]["n"] == 1785
    assert (report["captions"]["stale"], report["captions"]["confirmed"]) == (470, 0)
    assert report["sources"]["council"]["caption"]["n"] == 0
    published = {row["image"]: [row["crop"], row["disease"]] for row in read_csv(data / "plantdoc" / "published.csv")}
    assert {row.image: [row.crop, row.disease] for row in project.labels().itertuples()} == published


def test_a_written_verdict_counts_only_when_it_is_reject(job):
    job.usual().sheet("""
        image,crop,disease,verdict,reason
        a.jpg,tomato,leaf mold,accept,
        b.jpg,Tomato,Late_Blight,,
        c.jpg,apple,scab,Reject,Label_wrong
        d.jpg,,,reject,out of focus
    """)
    rows = job.project.decisions()[["verdict", "reason", "note"]].fillna("").to_numpy().tolist()
    assert rows == [
        ["revise", "", ""],
        ["accept", "", ""],
        ["reject", "label wrong with the right one unknown", ""],
        ["reject", "not stated", "out of focus"],
    ]


def test_an_absent_column_is_not_changed_not_confirmed_and_in_no_rate(job):
    job.usual().sheet("image,disease\na.jpg,early blight\nb.jpg,leaf mold")
    council = job.project.report()["sources"]["council"]
    assert [council[field]["n"] for field in ("disease", "crop", "diagnosis", "caption")] == [2, 0, 0, 0]
    assert council["crop"]["not_examined"] == 2
    assert job.final("a.jpg")[["crop", "caption_state"]].tolist() == ["tomato", "unconfirmed"]
    assert job.final("b.jpg").caption_state == "stale"


def test_a_sheet_of_captions_alone_leaves_the_diagnosis_to_be_reviewed(job):
    job.usual().sheet("image,caption\na.jpg,Rings on an old leaf.", reviewer="writer")
    assert job.final("a.jpg").status == "awaiting review"
    assert "a.jpg" in job.queue()
    job.decide("a.jpg")
    assert job.final("a.jpg")[["status", "caption"]].tolist() == ["settled", "Rings on an old leaf."]


def test_a_sheet_again_or_grown_neither_doubles_nor_undoes_an_amendment(job):
    sheet = "image,crop,disease\na.jpg,tomato,early blight"
    job.usual().sheet(sheet)
    job.decide("a.jpg", disease="leaf mold")
    before = job.dump()
    assert "Nothing changed" in str(job.sheet(sheet))
    assert job.dump() == before
    assert job.sheet(f"{sheet}\nb.jpg,tomato,late blight").decisions == 1
    assert job.final("a.jpg").disease == "leaf mold"


def test_a_changed_row_amends_and_keeps_the_fields_it_does_not_mention(job):
    job.usual().decide("a.jpg", caption="My own words.", severity="2")
    job.sheet("image,severity\na.jpg,3")
    final = job.final("a.jpg")
    assert final[["status", "caption", "caption_state", "severity"]].tolist() == [
        "settled",
        "My own words.",
        "revised",
        "3",
    ]
    assert job.project.status()["decisions"] == 1


def test_rows_name_their_reviewers_in_any_case_and_with_a_full_stop(job):
    job.usual().sheet("image,reviewer,disease\na.jpg,One,rust\na.jpg,two,scab\nb.jpg,one.,rust\nc.jpg,,rust", "lead")
    assert job.project.decisions().reviewer.tolist() == ["One", "two", "One", "lead"]
    assert job.final("a.jpg").status == "disputed"


def test_a_second_sheet_that_spells_a_name_as_macos_does_amends_and_is_no_second_expert(job):
    job.usual().sheet("image,disease\na.jpg,rust", "Jos\u00e9")
    job.project.import_decisions(job.table("Jose\u0301.csv", "image,disease\na.jpg,scab"))
    assert job.project.decisions()[["reviewer", "disease"]].to_numpy().tolist() == [["Jos\u00e9", "scab"]]
    assert job.final("a.jpg").status == "settled"


def test_unusable_rows_are_listed(job):
    job.usual()
    imported = job.sheet("image,disease,verdict\na.jpg,rust,\nnope.jpg,rust,\nb.jpg,,accept\nc.jpg,rust,maybe")
    assert imported.decisions == 1
    assert [(problem.row, problem.reason.split(":")[0]) for problem in imported.left_out] == [
        (3, "it is no imported photo"),
        (4, "it gives no label and is not a reject"),
        (5, "the verdict 'maybe' is not accept, revise or reject"),
    ]


def test_a_path_that_fits_two_photos_is_never_guessed(job):
    for name in ("north/a.jpg", "north/only.jpg", "south/a.jpg"):
        job.photo(name)
    for farm in ("north", "south"):
        job.project.import_labels(job.folder / farm)
    [problem] = job.sheet("image,crop,disease\na.jpg,maize,rust\nonly.jpg,maize,rust").left_out
    assert "several folders" in problem.reason
    job.project.import_decisions(job.folder / "sheet.csv", images=job.folder / "south")
    assert job.project.decisions()[["root", "image"]].to_numpy().tolist() == [["north", "only.jpg"], ["south", "a.jpg"]]


def test_a_row_edited_back_counts_but_an_old_sheet_again_does_not(job):
    job.usual()
    for disease in ("rust", "scab", "rust"):
        assert job.sheet(f"image,disease\na.jpg,{disease}").decisions == 1
    job.project.import_decisions(job.table("later.csv", "image,disease\na.jpg,leaf mold"), reviewer="expert")
    assert job.sheet("image,disease\na.jpg,rust").decisions == 0
    assert job.final("a.jpg").disease == "leaf mold"


def test_a_sheet_about_other_fields_disturbs_nothing(job):
    job.usual().sheet("image,disease\na.jpg,rust")
    job.decide("a.jpg", disease="leaf mold", about={"probable": True, "note": "Unsure"})
    job.reject("b.jpg")
    grades = job.table("grades.csv", "image,severity\na.jpg,2\nb.jpg,2")
    [problem] = job.project.import_decisions(grades, reviewer="expert").left_out
    assert "has rejected the photo" in problem.reason
    job.project.import_decisions(job.table("copy.csv", "image,disease\na.jpg,rust\nc.jpg,scab"), reviewer="expert")
    first = job.project.decisions().loc[0, ["disease", "severity", "probable", "note"]]
    assert (first.tolist(), job.final("b.jpg").status) == (["leaf mold", "2", True, "Unsure"], "rejected")


def test_the_experts_main_problem_displaces_one_in_the_other_column(job):
    job.source("council", "image,crop,disease,pest\na.jpg,okra,rust,\nb.jpg,okra,,aphids\nc.jpg,okra,,aphids")
    job.sheet("image,crop,disease,pest\na.jpg,okra,,aphids\nb.jpg,okra,healthy,\nc.jpg,okra,,aphids")
    assert job.project.labels()[["disease", "pest", "status"]].fillna("").to_numpy().tolist() == [
        ["none", "aphids", "settled"],
        ["healthy", "none", "settled"],
        ["", "aphids", "settled"],
    ]
    assert job.project.decisions().verdict.tolist() == ["revise", "revise", "accept"]


def test_a_sheet_of_pests_alone_does_not_speak_of_the_disease(job):
    assert "1 row did not name the main problem" in str(job.usual().sheet("image,pest\na.jpg,aphids"))
    assert "a.jpg" in job.queue()


def test_full_stops_and_exponents_are_no_revision(job):
    job.source("council", "image,crop,disease,severity\na.jpg,tomato,healthy,0\nb.jpg,rice,blast,2\nc.jpg,rice,blast,1")
    job.sheet("""
        image,crop,disease,severity,verdict,reason
        a.jpg,Tomato.,Healthy.,0E+00,,
        b.jpg,rice,blast,2.000000000000000000e+00,,
        c.jpg,,,,Reject.,Not a plant.
    """)
    rows = job.project.decisions()[["verdict", "reason"]].fillna("").to_numpy().tolist()
    assert rows == [["accept", ""], ["accept", ""], ["reject", "not a plant"]]


def test_rows_written_by_block_of_photos_all_arrive_and_keep_their_order_on_a_photo(job, monkeypatch):
    monkeypatch.setattr("reviewer.importing.decisions._BLOCK", 2)
    job.usual().sheet("""
        image,reviewer,crop,disease,severity
        d.jpg,Zoe,apple,healthy,
        a.jpg,Zoe,tomato,leaf mold,mild
        c.jpg,Zoe,apple,scab,
        a.jpg,Ann,tomato,leaf mold,severe
        b.jpg,Ann,tomato,late blight,
    """)
    assert sorted(job.project.decisions().image) == ["a.jpg", "a.jpg", "b.jpg", "c.jpg", "d.jpg"]
    assert job.final("a.jpg").severity == "severe"  # the later row's
