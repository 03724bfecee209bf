"""The review screen and a pack in Debian's Firefox. Marionette drives it, since Playwright needs a patched build."""

import shutil
from collections import Counter
from contextlib import contextmanager

import pytest

from tests.support import free_port, unavailable

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*telnetlib")]
ENTER, ESCAPE = "\ue007", "\ue00c"


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def wait_for(self, selector, text=""):
        """Return the element once it is shown with that text."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .find((each) => each.checkVisibility() && each.textContent.includes(arguments[1]))"""
        return self.until(lambda: self.driver.execute_script(script, [selector, text]), f"{selector} {text}")

    def until(self, condition, message):
        from marionette_driver import Wait

        return Wait(self.driver, timeout=30, interval=0.05).until(lambda _: condition(), message=message)

    def wait_for_photo(self):
        self.wait_for('.cr-review[data-state="reviewing"] .cr-stage canvas')

    def press(self, keys):
        self.driver.actions.sequence("key", "keyboard").send_keys(keys).perform()

    def review_three(self):
        """Accept one photo, revise the next and reject the third, which is then undone and accepted."""
        self.wait_for_photo()
        self.press(ENTER)
        self.wait_for(".cr-status", "1 done")
        self.wait_for_photo()
        self.press(f"dsmudge{ENTER}")
        self.wait_for('[data-part="save-text"]', "Save revision")
        self.press(ENTER)
        self.wait_for(".cr-status", "2 done")
        self.wait_for_photo()
        self.press("r")
        self.wait_for(".cr-choice", "Not a plant").click()
        self.wait_for(".cr-status", "3 done")
        self.wait_for('[data-command="undo"]').click()
        self.wait_for('[data-part="notice"]', "Undone")
        self.wait_for('[data-command="save"]').click()
        self.wait_for(".cr-status", "3 done")
        self.press("h")
        self.wait_for(".cr-history", "Revised: maize, smudge")
        self.press(ESCAPE)


@pytest.fixture
def firefox(tmp_path):
    """Starts the browser, each time on the same profile. It looks up no host's name."""
    program = shutil.which("firefox-esr") or shutil.which("firefox") or unavailable("Firefox is not installed")
    from marionette_driver.geckoinstance import DesktopInstance, GeckoInstance
    from marionette_driver.marionette import Marionette
    from mozprofile import Profile

    @contextmanager
    def start(private=False):
        port = free_port()
        prefs = {
            **GeckoInstance.required_prefs,
            **DesktopInstance.desktop_prefs,
            "marionette.port": port,
            "security.fileuri.strict_origin_policy": True,  # as users have it: each file has storage of its own
            "network.dns.disabled": True,
            "browser.download.folderList": 2,
            "browser.download.dir": str(tmp_path),
            "browser.download.alwaysOpenPanel": False,
            "browser.privatebrowsing.autostart": private,
        }
        profile = Profile(tmp_path / "profile", preferences=prefs, restore=False)
        log = str(tmp_path / "firefox.log")
        driver = Marionette(bin=program, port=port, headless=True, profile=profile, gecko_log=log)
        try:
            driver.start_session()
            driver.set_window_rect(width=1366, height=850)
            yield Firefox(driver)
            driver.quit()
        finally:
            driver.cleanup()

    return start


def test_the_review_screen_and_a_pack_work_in_firefox(job, make_pack, firefox, tmp_path, mine):
    url = job.rusty(20).project.launch(port=free_port())
    file, result = make_pack(4), tmp_path / "pack-1-amina-result.json"
    with firefox() as browser:
        browser.driver.navigate(f"{url}review")
        browser.review_three()
        browser.wait_for(".cr-saved", "All saved")
        assert mine("verdict") == [["accept"], ["revise"], ["accept"]]

        browser.driver.navigate(file.as_uri())
        browser.wait_for("dialog .cr-main").click()
        browser.review_three()
        browser.wait_for(".cr-kept", "Kept in this browser")
    with firefox() as browser:
        browser.driver.navigate(file.as_uri())
        browser.wait_for(".cr-send", "Send back (3 new)").click()
        browser.wait_for("dialog", result.name)
        browser.until(lambda: result.exists() and result.stat().st_size, "the download")
        moved = file.rename(tmp_path / "moved.html")
        browser.driver.navigate(moved.as_uri())
        browser.wait_for("dialog", "Put the file back")
        browser.driver.navigate(moved.rename(file).as_uri())
        browser.wait_for(".cr-status", "3 done")
    job.project.import_labels(result)
    assert Counter(job.project.decisions().query("reviewer == 'amina'").verdict) == {"accept": 2, "revise": 1}
    with firefox(private=True) as browser:
        browser.driver.navigate(file.as_uri())
        browser.wait_for("dialog", "Your work may be lost")
