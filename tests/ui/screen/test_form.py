import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.usefixtures("alike")


def test_sources_stand_side_by_side_with_their_differences_marked(app):
    screen = app().ready()
    expect(screen.page.locator(".cr-source")).to_have_text(["1 council60% confidence", "2 model61% confidence"])
    expect(screen.part("table").locator("mark")).to_have_text(["septoria leaf spot"])
    expect(screen.part("source-captions").locator("mark")).to_have_count(0)  # the two are not alike
    expect(screen.page.locator(".cr-line[data-field]:visible")).to_have_count(2)


@pytest.mark.quick
def test_accepting_is_one_key_the_models_diagnosis_two_and_its_caption_one_more(app, mine):
    screen = app(path="")
    screen.act("Enter")
    screen.act("2", "Enter")
    screen.act("2")
    expect(screen.part("source-captions").get_by_role("button")).to_have_text("2 model")
    screen.act("2", "Enter")
    screen.settled()
    assert mine("verdict", "disease", "caption") == [
        ["accept", "early blight", "Tomato leaf with early blight and dark rings."],
        ["revise", "septoria leaf spot", "Tomato leaf with early blight and dark rings."],
        ["revise", "septoria leaf spot", "Tomato leaf with small grey spots."],
    ]
    assert all(seconds > 0 for [seconds] in mine("seconds"))


def test_typing_every_hotkey_in_every_field_submits_nothing(app, mine):
    screen = app(path="")
    photo, hotkeys = screen.photo, "01234567890rsuhlgbniz+=-*cdpftvemkxw?RSU"
    for key in "cdpftven":
        screen.press(key)
        screen.page.keyboard.type(hotkeys)
        screen.press("ArrowLeft", "ArrowDown", "ArrowUp", "Enter")
    screen.settled()
    assert (screen.photo, mine("verdict")) == (photo, [])
    expect(screen.field("note")).to_have_value(hotkeys)
    expect(screen.field("stage")).to_have_value(hotkeys.lower())


def test_the_crop_narrows_the_diseases_and_a_changed_crop_flags_the_old_one(app):
    screen = app().ready()
    screen.press("d")
    assert {"early blight", "septoria leaf spot", "leaf mold", "healthy", "cannot tell", "none"} <= {*screen.options()}
    assert "scab" not in screen.options()
    screen.page.keyboard.type("sca")
    assert screen.options() == ["scab", "esca", "sca"]
    screen.press("Escape")
    expect(screen.field("disease")).to_have_value("early blight")
    screen.enter("c", "app")
    expect(screen.part("mismatch")).to_contain_text("early blight is not known on apple")
    screen.enter("d", "sca")
    expect(screen.part("mismatch")).to_be_hidden()


def test_a_pest_that_is_typed_as_the_disease_is_found_and_saved_as_the_pest(app, mine):
    screen = app().ready()
    screen.enter("d", "aph")
    expect(screen.field("pest")).to_be_visible()
    screen.act("Enter")
    screen.settled()
    assert mine("disease", "pest") == [["none", "aphids"]]


def test_type_ahead_finds_one_name_among_hundreds(job, app):
    job.source("wide-model", "image,crop,pest\n" + "".join(f"w{n}.jpg,okra,beetle no{n} of okra\n" for n in range(400)))
    screen = app().ready()
    screen.enter("p", "okra no399")
    expect(screen.field("pest")).to_have_value("beetle no399 of okra")


def test_new_names_several_problems_cannot_tell_groups_and_probable(app, mine):
    screen = app().ready()
    screen.enter("d", "Zebra_Chip")
    expect(screen.part("table")).to_contain_text("new name")
    for key, text in (
        ("f", "thrips"),
        ("f", "oops"),
        ("f", "aphids"),
        ("f", "oops"),
        ("t", "late"),
        ("v", "3"),
        ("n", "See the stem"),
    ):
        screen.enter(key, text)
    screen.press("Enter")
    screen.ready().enter("d", "zeb")
    screen.press("Enter")
    screen.ready().enter("c", "cannot")
    screen.press("g", "ArrowDown", "ArrowDown", "Enter", "b", "Enter")
    screen.settled()
    assert mine("crop", "disease", "further", "stage", "severity", "note", "probable") == [
        ["tomato", "zebra chip", "aphids; thrips", "late", "3", "See the stem", False],
        ["tomato", "zebra chip", None, None, None, None, False],
        ["cannot tell", "a virus", None, None, None, None, True],
    ]


def test_a_stale_caption_is_pointed_out_and_replaced_kept_or_dropped_with_one_key(job, app, mine):
    screen = app()
    for keys in (["w", "3", "2"], ["k"], ["x"], []):
        screen.ready().enter("d", "sept")
        expect(screen.part("stale")).to_contain_text("Written for tomato, early blight")
        screen.press(*keys)
        expect(screen.part("stale")).to_be_visible(visible=not keys)
        screen.press("Enter")
    screen.settled()
    caption, verdict = mine("caption", "started_caption_verdict")[0]
    assert caption.endswith(" small grey spots.")
    assert verdict == "partly visible"
    captions = job.project.report()["captions"]
    assert [captions[state] for state in ("revised", "confirmed", "dropped", "stale")] == [1, 1, 1, 1]


def test_a_number_takes_a_name_from_the_list_until_something_is_typed(app):
    screen = app().ready()
    screen.press("d")
    assert screen.options()[:3] == ["early blight", "septoria leaf spot", "healthy"]
    screen.press("3")
    expect(screen.field("disease")).to_have_value("healthy")
    expect(screen.field("disease")).not_to_be_focused()
    screen.enter("d", "race 2")
    expect(screen.field("disease")).to_have_value("race 2")


def test_an_edited_caption_is_not_overwritten_and_goes_stale_when_the_diagnosis_then_changes(job, app):
    screen = app().ready()
    screen.enter("e", " Halo too.")
    screen.press("2")
    expect(screen.field("caption")).to_have_value("Tomato leaf with early blight and dark rings. Halo too.")
    expect(screen.part("stale")).to_be_visible()
    screen.press("Enter")
    screen.settled()
    assert job.project.report()["captions"]["stale"] == 1


def test_one_key_repeats_the_last_correction(app, mine):
    screen = app().ready()
    screen.enter("d", "leaf mold")
    screen.press("x", "Enter")
    screen.act("Enter")
    screen.act("l", "Enter")
    screen.settled()
    assert [row for row in mine("disease", "caption") if row[0] == "leaf mold"] == [["leaf mold", None]] * 2


def test_everything_works_by_touch(app, mine):
    screen = app(path="", has_touch=True, viewport={"width": 1024, "height": 768}).ready()
    screen.button("Accept").tap()
    screen.ready().field("disease").tap()
    screen.page.get_by_role("option", name="healthy").tap()
    for name in ("Drop", "Verdict", "wrong disease", "Probable", "Note"):
        screen.button(name).tap()
    screen.page.keyboard.type("Tapped")
    screen.button("Save revision").tap()
    for name in ("Skip", "Reject", "Duplicate", "2 model", "Save revision", "Undo"):
        screen.ready().button(name).tap()
    expect(screen.part("last")).to_have_text("Undone")
    screen.settled()
    assert mine("verdict", "disease", "started_caption_verdict", "probable", "note", "reason") == [
        ["accept", "early blight", None, False, None, None],
        ["revise", "healthy", "wrong disease", True, "Tapped", None],
        ["reject", None, None, False, None, "duplicate"],
    ]


def test_a_name_being_typed_is_kept_when_save_is_clicked(app, mine):
    screen = app().ready()
    screen.field("disease").click()
    screen.page.keyboard.type("sept")
    screen.part("save").click()
    screen.settled()
    assert mine("disease") == [["septoria leaf spot"]]


def test_my_decisions_can_be_listed_filtered_and_amended(app, mine):
    screen = app()
    first = screen.act("r", "1")
    screen.act("Enter")
    third = screen.photo
    screen.press("h")
    expect(screen.page.locator(".cr-history button")).to_have_count(2)
    screen.press("4")
    expect(screen.page.locator(".cr-history button")).to_contain_text("Rejected: symptoms unclear")
    screen.press("Enter")
    screen.shows(first)
    screen.press("2", "Enter")
    screen.shows(third)
    screen.settled()
    assert mine("verdict") == [["accept"], ["revise"]]
    expect(screen.page.locator(".cr-status")).to_contain_text("3 done · 10 left")


def test_a_slip_of_the_fingers_finds_the_name_and_tab_goes_to_the_next_field(app):
    screen = app().ready()
    screen.press("d")
    screen.page.keyboard.type("septorai")
    assert screen.options() == ["septoria leaf spot", "septorai"]
    screen.press("Tab")
    expect(screen.field("disease")).to_have_value("septoria leaf spot")
    expect(screen.field("caption")).to_be_focused()


def test_undo_in_an_amendment_only_leaves_it(app, mine):
    screen = app()
    first, second = screen.act("Enter"), screen.photo
    screen.press("h")
    screen.page.locator(".cr-history button").click()
    screen.shows(first)
    screen.press("u")
    screen.shows(second)
    screen.settled()
    assert mine("verdict") == [["accept"]]


def test_a_name_is_found_by_its_pathogen_and_a_misspelling_is_shown_its_neighbours(app):
    screen = app().ready()
    screen.press("d")
    screen.page.keyboard.type("Phytophthora inf")
    assert screen.options() == ["late blight", "phytophthora inf"]
    screen.field("disease").fill("early blite")
    assert screen.options() == ["early blite", "early blight"]


def test_a_crop_that_is_left_behind_in_an_edited_caption_is_pointed_out(job, app):
    row = "pepper.jpg,bell pepper,mosaic virus,Pepper leaves with mosaic virus in a mosaic pattern."
    job.source("council", f"image,crop,disease,caption\n{row}")
    screen = app().ready()
    screen.press("/")
    screen.select({"Crop": "bell pepper"})
    screen.press("Enter")
    expect(screen.field("crop")).to_have_value("bell pepper")
    screen.enter("c", "tomato")
    screen.enter("e", " They are dark.")
    expect(screen.part("contradiction")).to_contain_text("it says “Pepper”")
    screen.press("0")
    expect(screen.part("contradiction")).to_be_hidden()


def test_where_photos_need_two_experts_the_corner_counts_ones_own(job, app):
    job.project.settings(overlap=2)
    screen = app()
    for _ in range(2):
        screen.act("Enter")
    screen.settled()
    expect(screen.page.locator(".cr-status")).to_contain_text("2 by you · 12 left")


def test_a_note_or_probable_leaves_a_rejection_a_rejection(app, mine):
    screen = app(audit_share=1)
    photo = screen.act("r", "1")
    expect(screen.root).to_have_attribute("data-role", "answer")
    screen.enter("n", "Blurred")
    screen.press("b", "Enter")
    screen.settled()
    assert mine("verdict", "note") == [["reject", "Blurred"]]
    for keys, expected in ((["n", "!", "Enter"], "reject"), (["1", "w", "1"], "accept")):
        screen.ready().press("h")
        screen.page.locator(".cr-history button").click()
        screen.shows(photo)
        screen.press(*keys, "Enter")
        screen.settled()
        assert mine("verdict", "note") == [[expected, "Blurred!"]]


def test_a_caption_that_names_a_disease_cannot_be_kept_under_cannot_tell(job, app):
    screen = app().ready()
    screen.enter("d", "cannot")
    expect(screen.part("stale")).to_contain_text("says “early blight”, and you cannot tell")
    expect(screen.part("keep")).to_be_hidden()
    screen.press("k", "Enter")
    screen.settled()
    assert job.project.report()["captions"]["stale"] == 1


def test_an_expert_sees_the_ruling_on_their_decision_and_a_note_leaves_it_standing(job, app):
    screen = app()
    photo = screen.act("Enter")
    screen.settled()
    image = job.paths()[photo]
    job.decide(image, "somebody", about={"role": "ruling"}, disease="leaf mold")
    screen.press("h")
    screen.button("Ruling: tomato, leaf mold").click()
    expect(screen.part("opinions")).to_contain_text("somebody (ruling)tomato, leaf mold")
    screen.enter("n", "Look at the rings")
    screen.press("Enter")
    screen.settled()
    assert job.final(image)[["status", "disease"]].tolist() == ["settled", "leaf mold"]
