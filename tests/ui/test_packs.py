"""The lead's side of packs, and the routes by which an expert takes one and hands in its result."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.packs.pack_file import PackFile
from tests.support import PASSWORD, free_port
from tests.ui.answers import answered

DROP = """([place, name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector(place).dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_lead_makes_downloads_and_recalls_a_pack_and_drops_its_result(job, visit, tmp_path):
    screen = visit(job.rusty(8).project.launch(port=free_port()))
    page = screen.page
    screen.go("Team")
    page.evaluate(DROP, ["#accounts", "notes.json", "{}"])  # before the section was ever opened
    expect(page.locator("#pack-results .failed")).to_contain_text("notes.json: This is not the result of a pack")
    page.get_by_label("Pack for").fill("Amina")
    page.get_by_label("Photos in the pack").fill("3")
    page.get_by_role("button", name="Make the pack").click()
    expect(page.locator("#packs")).to_contain_text("0 of 3", timeout=60_000)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download pack 1").click()
    assert download.value.suggested_filename == "pack-1-Amina.html"
    download.value.save_as(tmp_path / "pack.html")
    pack = PackFile(tmp_path / "pack.html")
    pack.answer(0)
    with answered(page):
        page.locator("#pack-results input").set_input_files(pack.send_back())
    expect(page.locator("#pack-results .done")).to_contain_text("Saved 1 new answer.")
    expect(page.locator("#packs")).to_contain_text("1 of 3")
    page.get_by_role("button", name="Recall pack 1").click()
    expect(page.locator("#recalled")).to_contain_text("returned 2 photos to the queue")
    page.get_by_role("button", name="Hold again").click()
    expect(page.locator("#packs")).to_contain_text("holds 2 until")
    pack.answer(1)
    screen.go("Data")
    expect(page.locator("#import .starters")).to_be_visible()
    page.evaluate(DROP, ["#import", "result.json", pack.send_back().read_text()])
    expect(page.locator("#import")).to_contain_text("Would import 1 new answer by Amina", timeout=60_000)
    screen.import_previewed("Saved 1 new answer.")


@pytest.mark.slow
def test_an_expert_takes_one_pack_however_often_they_press_and_no_other_gets_it(job, tmp_path):
    project = job.rusty(8).project
    for name in ("lead", "Amina", "Bo"):
        project.add_user(name, password=PASSWORD)
    url, base = project.launch(port=free_port()), f"/reviewer/{job.dump()['project'][0].uid}/packs"
    with httpx.Client(base_url=url, trust_env=False) as amina, httpx.Client(base_url=url, trust_env=False) as bo:
        for name, client in (("Amina", amina), ("Bo", bo)):
            client.post("/reviewer/sign-in", data={"name": name, "password": PASSWORD})
        for key in ("first", "second"):
            while (taking := amina.post(f"{base}/take", json={"key": key, "photos": 3}).json())["state"] == "making":
                project._handle.background_jobs[-1].future.result(60)
            assert (taking["state"], taking["number"]) == ("ready", 1)
        assert project.packs().held.tolist() == [3]
        assert bo.get(f"{base}/1/file").status_code == 409
        (tmp_path / "pack.html").write_bytes(amina.get(f"{base}/1/file").content)
        pack = PackFile(tmp_path / "pack.html")
        pack.answer(0)
        result = pack.send_back().read_bytes()
        assert bo.put(f"{base}/result", content=result).status_code == 409
        assert [amina.put(f"{base}/result", content=result).json()["saved"] for _ in range(2)] == [1, 0]
