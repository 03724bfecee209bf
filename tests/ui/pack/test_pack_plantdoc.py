"""A whole pack of real photos, from the lead's command to the export."""

from playwright.sync_api import expect, sync_playwright

from reviewer.messages import catalog
from tests.browsing import Server, chromium
from tests.support import Job, read_csv

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True, "locale": "sw-KE"}
SWAHILI = catalog.own_entries("sw")
NEXT_FORM = """async (before) => {
  for (;;) {
    const { state, photo, role } = document.querySelector(".cr-review").dataset;
    const values = ["crop", "disease"].map((field) => document.querySelector(`#cr-${field}`)?.value);
    if (state === "reviewing" && `${photo} ${role}` !== before) return [Number(photo), role, values];
    await new Promise(requestAnimationFrame);
  }
}"""
PRESS_IF_IT_SAYS = "(text, words) => text.textContent === words && text.closest('button').click()"
"""In one step, because the button becomes Accept a frame after the caption comes into sight."""


class Expert:
    """Simulated: answers from PlantDoc's published labels, and rejects one photo in fifty."""

    def __init__(self, paths, truth):
        self.paths, self.truth = paths, truth
        self.saved, self.blind, self.rejected = {}, set(), set()

    def review(self, screen, until):
        page, before = screen.page, ""
        while len(self.saved) + len(self.rejected) < until:
            photo, role, values = page.evaluate(NEXT_FORM, before)
            image, before = self.paths[photo], f"{photo} {role}"
            if (len(self.saved) + len(self.rejected)) % 50 == 47 and role == "answer" and image not in self.blind:
                page.locator('[data-command="reject"]').tap()
                screen.dialog.get_by_role("button", name=SWAHILI["screen.reject_reason.not a plant"]).tap()
                self.rejected.add(image)
                continue
            for field, shown, wanted in zip(("crop", "disease"), values, self.truth[image], strict=True):
                if shown != wanted:
                    screen.field(field).fill(wanted)
                    screen.press("Enter")
            screen.part("save-text").evaluate(PRESS_IF_IT_SAYS, SWAHILI["screen.save.read_caption"])
            screen.press("Enter")
            while page.locator('[data-open="verdict"]').count():  # a random check asks about each caption
                screen.press("1")
            if role == "blind":
                self.blind.add(image)
            else:
                self.saved[image] = self.truth[image]


def test_300_photos_are_reviewed_offline_in_swahili_on_a_phone_and_imported_twice(plantdoc, data, open_pack, tmp_path):
    def diagnoses(rows):
        return {row["image"]: (row["crop"], row["disease"]) for row in rows}

    file, paths = tmp_path / "pack.html", Job(plantdoc, tmp_path).paths()
    expert = Expert(paths, diagnoses(read_csv(data / "plantdoc" / "published.csv")))
    with Server(plantdoc.folder):
        plantdoc.pack(file, reviewer="amina", photos=300)
    assert file.stat().st_size <= 20_000_000

    with sync_playwright() as playwright:
        with chromium(playwright, tmp_path / "profile", **PHONE) as phone:
            screen = open_pack(phone, file).start()
            expect(screen.kept).to_have_text(SWAHILI["screen.pack.kept"])
            expert.review(screen, until=150)
            expect(screen.send).to_contain_text("150")
        with chromium(playwright, tmp_path / "profile", **PHONE) as phone:
            screen = open_pack(phone, file).ready()
            expect(screen.counts).to_have_text(SWAHILI["screen.status.counts"].format(done=150, left=150))
            expect(screen.part("save")).to_be_in_viewport(ratio=1)
            assert screen.page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
            expert.review(screen, until=300)
            expect(screen.part("empty-title")).to_have_text(SWAHILI["screen.pack.all_done"])
            result = screen.send_back(tmp_path, screen.page.locator(".cr-empty .cr-send"))

    plantdoc.import_labels(result)
    once = plantdoc.decisions()
    plantdoc.import_labels(result)
    decisions = plantdoc.decisions()
    assert decisions.equals(once)
    assert (len(decisions), set(decisions.reviewer)) == (300, {"amina"})
    assert diagnoses(decisions.query("verdict != 'reject'").to_dict("records")) == expert.saved
    assert set(decisions.query("verdict == 'reject'").image) == expert.rejected != set()
    assert set(decisions.dropna(subset="blind").image) == expert.blind != set()

    council = diagnoses(read_csv(data / "plantdoc" / "council.csv"))
    right = sum(council[image] == answer for image, answer in expert.saved.items())
    report, rejected = plantdoc.report(), len(expert.rejected)
    rate = report["sources"]["council"]["diagnosis"]
    assert (rate["n"], rate["agreed"], rate["unusable"]) == (300 - rejected, right, rejected)
    assert report["verdicts"] == {"accept": right, "revise": 300 - rejected - right, "reject": rejected}
    assert report["audit"]["blind"] == report["audit"]["on_trust"] == len(expert.blind)

    folder = plantdoc.export(tmp_path / "export", format="csv").folder
    exported, left_out = read_csv(folder / "labels.csv"), read_csv(folder / "left_out.csv")
    copies = {row["image"] for row in left_out if row["reason"].startswith("copied in another split")}
    assert len(exported) + len(left_out) == 300
    assert diagnoses(exported) == {image: answer for image, answer in expert.saved.items() if image not in copies}
    assert {row["image"] for row in left_out} - copies == expert.rejected
