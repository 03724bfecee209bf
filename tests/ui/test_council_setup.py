from playwright.sync_api import expect

from tests.browsing import Server
from tests.scripted import vote
from tests.ui.answers import answered
from tests.ui.delays import intercept

KEY = "typed-Secret-0123456789"
PATIENTLY = {"timeout": 60_000}


def lose_the_trial(route):
    """It is paid for, so only another press may send it again."""
    (route.abort if route.request.post_data_json["data"] == [["<b>eye"]] else route.continue_)()


def test_a_lead_adds_tests_and_uses_a_member_whose_key_stays_in_memory(job, visit, provider):
    provider.script["<b>eye"] = lambda seen: {"colour": "blue"} if "circle" in seen.text else vote()
    folder = job.usual().project.folder
    with Server(folder) as server:
        screen = visit(server.url).ready()
        page, answers = screen.page, []
        page.on("response", lambda answer: "/gradio_api/run/" in answer.url and answers.append(answer))
        form, result, status = page.locator("#member-form"), page.locator("#member-result"), page.locator("#asking")
        screen.go("Council")
        screen.button("Add a member").click()
        form.get_by_label("Provider").select_option(label="Ollama")
        expect(form.get_by_label("Address")).to_have_value("http://localhost:11434/v1")
        form.get_by_label("Address").fill(provider.url)
        form.get_by_label("Key").fill(KEY)
        screen.button("Save member").click()
        expect(result).to_contain_text("Fill in “Model”")
        form.get_by_label("Model", exact=True).fill("<b>eye")
        page.keyboard.press("Enter")
        expect(page.locator("#members")).to_contain_text("Key kept until the app closes")
        intercept(page, "**/gradio_api/run/**", lose_the_trial)
        screen.button("Test <b>eye").click()
        expect(page.locator("#connection").get_by_text("got no answer")).to_be_visible(**PATIENTLY)
        page.unroute_all()
        screen.button("Test <b>eye").click()
        expect(result).to_contain_text("<b>eye works", **PATIENTLY)
        screen.button("Edit <b>eye").click()
        form.get_by_label("Key").fill("meant-for-this-member")
        screen.button("Add a member").click()
        expect(form.get_by_label("Provider")).to_be_visible()
        expect(form.get_by_label("Key")).to_have_value("")
        with answered(page):
            screen.button("Cancel").click()

        page.get_by_role("button", name="Prompts").click()
        page.locator("#prompts").get_by_role("button", name="Labels").click()
        page.get_by_label("Prompt: Labels").fill("Leaves from Kenya. {reply_format}")
        screen.button("Save prompt").click()
        expect(page.locator("#prompt-result")).to_contain_text("lacks {data}")
        page.get_by_label("Prompt: Labels").fill("Leaves from Kenya. {reply_format} {data}")
        screen.button("Save prompt").click()
        expect(page.locator("#prompts")).to_contain_text("Labels (changed)")
        screen.button("Estimate").click()
        expect(status).to_contain_text("paid for anew", **PATIENTLY)
        file = folder / "reviewer.toml"
        file.write_text(file.read_text().replace("Kenya", "Uganda"))
        screen.button("Send 4 requests").click()
        expect(status).to_contain_text("has changed since that estimate")
        screen.button("Estimate").click()
        expect(status).not_to_contain_text("has changed since that estimate")
        screen.button("Send 4 requests").click(**PATIENTLY)
        expect(status).to_contain_text("has votes on 4 photos", **PATIENTLY)
        assert [seen.headers["authorization"] for seen in provider.seen] == [f"Bearer {KEY}"] * 5
        assert provider.seen[-1].text.startswith("Leaves from Uganda")
        assert answers
        assert not any(KEY in text for text in (page.content(), *(answer.text() for answer in answers)))
        assert not [file for file in folder.parent.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]

        page.locator("#prompts").get_by_role("button", name="Labels").click()
        screen.button("Fill in the standard text").click()
        screen.button("Save prompt").click()
        expect(page.locator("#prompt-result")).to_contain_text("standard one again")
        server.kill()
        server.start()
        screen.button("Estimate").click()
        expect(status).to_contain_text("The key of <b>eye is missing", **PATIENTLY)
        expect(status.get_by_role("button", name="Send")).to_have_count(0)
        expect(page.locator("#members")).not_to_contain_text("Key kept")
        screen.button("Edit <b>eye").click()
        screen.button("Remove member").click()
        expect(screen.button("Estimate")).to_be_hidden()
