"""A real browser, a real server process, and the review screen as its user sees it."""

import re
import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import Page, expect

from tests.support import COMMAND, PASSWORD, REPOSITORY, free_port, unavailable

AXE = REPOSITORY / "node_modules" / "axe-core" / "axe.min.js"
PLACES = {
    "Review": ("Review", "Photos"),
    "Grid": ("Review", "Grid"),
    "Captions": ("Review", "Captions"),
    "Browse": ("Review", "Browse"),
    "Agreement": ("Results", "Agreement"),
    "Export": ("Results", "Export"),
    "Models": ("Models", "Predict and train"),
    "Council": ("Models", "Council"),
    "Settings": ("Settings", "Reviewing"),
    "Names": ("Settings", "Names"),
}
"""The place and the link of each page that shares its place with others."""

expect.set_options(timeout=20_000)


def chromium(playwright, profile=None, **options):
    """Return a browser or, given a folder, the context of one that keeps its profile there."""
    program = shutil.which("chromium") or playwright.chromium.executable_path
    if not Path(program).exists():
        unavailable("Chromium is not installed")
    names = "MAP hub.test 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    quiet = ["--disable-background-networking", f"--host-resolver-rules={names}"]
    if profile:
        return playwright.chromium.launch_persistent_context(profile, executable_path=program, args=quiet, **options)
    return playwright.chromium.launch(executable_path=program, args=quiet)


def throttle(page, kbits, latency_ms):
    """Slow the page's link in both directions, with Chromium's own throttling."""
    rate, devtools = kbits * 1000 / 8, page.context.new_cdp_session(page)
    devtools.send("Network.enable", {"maxTotalBufferSize": 0})
    conditions = {"offline": False, "latency": latency_ms, "downloadThroughput": rate, "uploadThroughput": rate}
    devtools.send("Network.emulateNetworkConditions", conditions)


class Server:
    """`reviewer serve` in a process of its own, which can be killed and started again at the same address."""

    def __init__(self, folder, command=COMMAND, cwd=None):
        self.folder, self.command, self.cwd, self.port = folder, command, cwd, free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.review_url = f"{self.url}review"

    def start(self):
        command = [*self.command, "-p", self.folder, "serve", "--port", str(self.port)]
        self.process = subprocess.Popen(command, cwd=self.cwd, stderr=subprocess.PIPE, text=True)
        lines = []
        for line in self.process.stderr:
            if self.url in line:
                return self
            lines.append(line)
        raise AssertionError("".join(lines))

    def kill(self):
        self.process.kill()
        self.process.communicate()

    __enter__ = start

    def __exit__(self, *exception):
        if self.process.poll() is None:
            self.kill()


class Screen:
    def __init__(self, page):
        self.page = page
        self.root = page.locator("#screen .cr")
        self.dialog = page.locator("dialog[open]")
        self.saved = page.locator(".cr-saved")
        self._under_way = set()
        if isinstance(page, Page):  # and not a notebook's frame
            self._follow_requests(page)

    def _follow_requests(self, page):
        page.on("request", lambda request: "/reviewer/" in request.url and self._under_way.add(request))
        page.on("framenavigated", lambda frame: self._under_way.clear())
        for ending in ("requestfinished", "requestfailed"):
            page.on(ending, lambda request: self._under_way.discard(request))

    @property
    def address(self):
        """The app's address, without the open page."""
        return self.page.url.partition("#")[0]

    def part(self, name):
        return self.page.locator(f'[data-part="{name}"]')

    def field(self, name):
        return self.page.locator(f"#cr-{name}")

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def ready(self):
        expect(self.root).to_have_attribute("data-state", "reviewing")
        return self

    @property
    def photo(self):
        self.ready()
        return int(self.root.get_attribute("data-photo"))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            if key in ("s", "u"):  # which wait to see whether they start a word
                expect(self.root).not_to_have_attribute("data-held", key.upper())

    def enter(self, key, text):
        """Go to a field by its key, type, and leave it with Enter."""
        self.press(key)
        self.page.keyboard.type(text)
        self.press("Enter")

    def act(self, *keys):
        """Press keys on the photo on screen, and return its id."""
        photo = self.photo
        self.press(*keys)
        return photo

    def shows(self, photo):
        expect(self.root).to_have_attribute("data-photo", str(photo))

    def settled(self):
        expect(self.saved).to_have_text("✓ All saved")

    def has_fetched(self, photos):
        """Wait until this many photos have reached the page."""
        fetched = "performance.getEntriesByType('resource').filter(({ name }) => name.includes('/photos/'))"
        self.page.wait_for_function(f"(count) => {fetched}.length >= count", arg=photos)
        return self

    def has_fetched_all(self):
        """Wait until none of the screen's requests is under way, and the answer to the last has led to no other."""
        for _ in range(200):
            was_idle = not self._under_way
            self.page.evaluate("async () => { for (let n = 0; n < 10; n++) await new Promise(requestAnimationFrame); }")
            if was_idle and not self._under_way:
                return
        raise AssertionError(f"Still under way: {self._under_way}")

    def has_drawn(self, response):
        """Wait until the page has read a response, and drawn what follows from it."""
        response.finished()
        self.page.evaluate("async () => { for (let n = 0; n < 5; n++) await new Promise(requestAnimationFrame); }")

    def options(self):
        return self.page.get_by_role("option").locator("span").all_inner_texts()

    def select(self, choices):
        """Choose values in the filter's window, by each line's title."""
        for name, value in choices.items():
            line = self.dialog.locator("label", has=self.page.get_by_text(name, exact=True))
            line.locator("select").select_option(value)

    def go(self, tab):
        """Open a page: by its tab on `/review`, and else by the bar of places."""
        expect(self.page.locator("#places-bar, .cr-header")).to_be_visible()
        if self.page.locator("#places-bar").count():
            place, title = PLACES.get(tab, (tab, None))
            here = self.page.locator("#places-bar").get_by_role("link", name=place)
            if not (title and here.get_attribute("aria-current")):
                here.click()
            if title:
                self.page.locator("#pages-bar").get_by_role("link", name=title).click()
        else:
            self.page.get_by_role("tab", name=tab).click()
        if tab == "Team":  # its tables move the sections below them when they arrive
            expect(self.page.locator("#accounts h2")).to_be_visible()
            expect(self.page.locator(":is(#people, #accounts) .pending")).to_have_count(0)

    def preview(self, path):
        """On the Data page, type a path and wait for its preview, which is returned."""
        self.page.get_by_label("Folder or table").fill(str(path))
        self.page.get_by_role("button", name="Preview", exact=True).click()
        shown = self.page.get_by_role("form", name="Preview")
        expect(shown.get_by_role("heading").first).to_have_text(Path(str(path).strip('"')).name)
        return shown

    def import_previewed(self, says):
        self.page.get_by_role("button", name="Import", exact=True).click()
        expect(self.page.locator("#imported")).to_contain_text(says, use_inner_text=True)
        expect(self.page.get_by_label("Folder or table")).to_have_value("")

    def bring_in(self, path, says):
        self.preview(path)
        self.import_previewed(says)

    def sign_in(self, name, password=PASSWORD):
        expect(self.page).to_have_url(re.compile(r"/sign-in(\?next=review)?(#\w+)?$"))
        self.page.get_by_label("Name").fill(name)
        self.page.get_by_label("Password").fill(password)
        self.button("Sign in").click()
        return self

    def make_first_account(self, name, password=PASSWORD, again=PASSWORD):
        self.page.get_by_label("Account name").fill(name)
        self.page.locator("input[type=password]").first.fill(password)
        self.page.get_by_label("The same again").fill(again)
        self.button("Make my account").click()

    def invite(self, name):
        """On the Team page, make an account and return its link."""
        self.page.get_by_label("Account name").fill(name)
        self.button("Invite").click()
        expect(self.page.locator("#account-changed")).to_contain_text(f"Send this link to {name}")
        expect(self.page.get_by_label("Account name")).to_have_value("")
        return self.page.locator("[data-invitation]").inner_text()

    def choose_password(self, password=PASSWORD):
        for label in ("Password", "The same again"):
            self.page.get_by_label(label).fill(password)
        self.button("Set my password").click()
        return self

    def faults(self):
        """Return what axe-core finds serious or critical in the page as it is."""
        if not AXE.exists():
            unavailable("axe-core is not installed: run `npm install`")
        self.page.evaluate(f"() => {{ if (!window.axe) {{ {AXE.read_text(encoding='utf-8')} }} }}")
        violations = self.page.evaluate("axe.run().then((result) => result.violations)")
        grave = [violation for violation in violations if violation["impact"] in ("serious", "critical")]
        return [(violation["id"], node["html"][:200]) for violation in grave for node in violation["nodes"]]
