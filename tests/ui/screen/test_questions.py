from playwright.sync_api import expect


def test_questions_are_checked_by_keyboard_and_the_class_s_only_once(job, app):
    job.asked()
    screen = app().ready()
    items = screen.part("question-list").locator("li")
    screen.press("q", "e")
    screen.page.keyboard.type(" Severe.")
    screen.press("Enter", "ArrowDown", "x", "y")
    expect(screen.part("questions-mark")).to_have_text("all checked")
    expect(screen.part("save-text")).to_have_text("Save revision")
    screen.page.reload()
    screen.act("Enter")
    expect(items.nth(2)).to_contain_text("confirmed for the class")
    expect(screen.part("questions-mark")).to_have_text("2 to check")
    screen.act("a", "Enter")
    screen.settled()
    asked = job.project.labels(questions=True)
    assert sorted(asked.state) == ["confirmed"] * 4 + ["corrected", "dropped"]
    assert asked.query("state == 'corrected'").answer.tolist() == ["Rice with blast. Severe."]
    assert sorted(job.project.decisions().verdict) == ["accept", "revise"]


def test_a_new_diagnosis_marks_answers_stale_and_one_key_confirms_none_of_those(job, app):
    job.asked()
    screen = app().ready()
    items = screen.part("question-list").locator("li")
    screen.enter("d", "brown spot")
    screen.press("a")
    expect(items.nth(0)).to_contain_text("written for rice, blast")
    expect(items.nth(2)).to_contain_text("left out")
    items.nth(1).get_by_role("button", name="Brown spot").click()
    photo = screen.act("Enter")
    screen.settled()
    assert job.project.labels(questions=True).state.tolist()[3 * photo - 3 :][:3] == ["stale", "corrected", "stale"]
    screen.press("h")
    screen.button("changed disease, answers").click()
    expect(items.nth(1)).to_contain_text("corrected")


def test_an_x_too_many_after_the_last_question_leaves_the_caption(job, app, mine):
    rows = "".join(f'"Rice,Blast/{name}.jpg",rice,blast,Grey lesions.\n' for name in "ab")
    job.asked().source("council", f"image,crop,disease,caption\n{rows}")
    screen = app()
    screen.act("q", "x", "x", "x", "x", "Enter")
    screen.settled()
    assert mine("caption") == [["Grey lesions."]]
