from playwright.sync_api import expect

import reviewer
from tests.browsing import Server
from tests.support import read_csv


def test_plantdoc_from_import_to_export_with_the_server_killed_in_the_middle(visit, data, tmp_path, load_imagefolder):
    council = {row["image"]: row for row in read_csv(data / "plantdoc" / "council.csv")}
    model = {row["image"]: row for row in read_csv(data / "plantdoc" / "model.csv")}
    expected, rejected = {}, []

    def diagnosis(row):
        return row["crop"], row["disease"]

    with Server(tmp_path / "project") as server:
        screen = visit(server.url, at=None)
        page = screen.page

        def on_screen():
            screen.ready().press("i")
            image = screen.dialog.locator("dd").first.inner_text()
            screen.press("Escape")
            return image

        def accept():
            image = on_screen()
            expected[image] = diagnosis(council[image])
            screen.press("Enter")

        def rename():
            image = on_screen()
            expected[image] = (council[image]["crop"], "sunscald")
            screen.enter("d", "Sunscald")
            screen.press("Enter")

        page.get_by_role("link", name="Import a folder").click()
        for name in ("model", "council"):
            screen.bring_in(data / "plantdoc" / f"{name}.csv", f"Imported 1,785 labels as source {name}")
        screen.go("Settings")
        expect(page.get_by_label("Random checks")).to_have_value("20")
        page.get_by_label("Random checks").fill("0")
        screen.button("Save settings").click()
        expect(page.locator("#configured")).to_contain_text("Saved: 0% random checks")
        screen.go("Review")

        while diagnosis(model[image := on_screen()]) == diagnosis(council[image]):
            accept()
        expected[image] = diagnosis(model[image])
        screen.press("2", "Enter")
        mistake = screen.act("r", "5")
        screen.press("u")
        screen.shows(mistake)
        accept()
        rename()
        screen.settled()
        screen.has_fetched_all()
        shown_as_saved = len(expected)

        server.kill()
        with reviewer.open(tmp_path / "project") as project:
            assert project.status()["decisions"] == shown_as_saved
        rename()
        rejected.append(on_screen())
        screen.press("r", "2")
        screen.act("Enter", "u")
        expect(screen.saved).to_have_text("⚠ 4 not saved yet")
        expect(screen.part("banner")).to_contain_text("kept in this browser")

        server.start()
        screen.settled()
        expect(screen.part("banner")).to_be_hidden()
        accept()

        screen.go("Agreement")
        for verdict, count in (("accept", len(expected) - 3), ("revise", 3), ("reject", 1)):
            expect(page.locator(f'[data-verdict="{verdict}"]')).to_contain_text(f"{count} {verdict}")
        for name, source in (("council", council), ("model", model)):
            agreed = sum(diagnosis(source[image]) == final for image, final in expected.items())
            cell = page.locator(f'[data-source="{name}"][data-field="diagnosis"] .count')
            expect(cell).to_have_text(f"{agreed} of {len(expected)}")

        screen.go("Export")
        page.get_by_label("Train a classifier").check()
        page.get_by_label("New folder").fill(str(tmp_path / "out"))
        page.get_by_role("button", name="Export", exact=True).click()
        expect(page.locator("#exported")).to_contain_text("Exported to")

    rows = [(split, row) for split, part in load_imagefolder(tmp_path / "out").items() for row in part]
    assert {row["source_path"]: diagnosis(row) for _, row in rows} == expected
    for split, row in rows:
        assert (split[:5], row["image"].size) == (council[row["source_path"]]["split"], (416, 416))
        assert row["disease"] != "sunscald" or row["caption"] == ""
    assert [row["image"] for row in read_csv(tmp_path / "out" / "left_out.csv")] == rejected
