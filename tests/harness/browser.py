"""The web UI in headless Chromium."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.chrome.service import Service

from harness.needs import need
from harness.run import run, wait_for

FLAGS = ["--headless=new", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--disable-dev-shm-usage",
         # The address bar's own pages cost seconds of CPU after the start.
         "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"]
# The width of a chart's y axis.
GUTTER = 62


class Page:
    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def script(self, source: str, *arguments: object) -> Any:
        return self.driver.execute_script(source, *arguments)

    def resize(self, width: int = 1440, height: int = 1000) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def open(self, url: str) -> None:
        self.driver.get("about:blank")
        self.problems()
        self.driver.get(url)
        self.settle()

    def settle(self) -> None:
        """Waits until the page shows answers to all that it has asked."""
        wait_for(lambda: self.count("#app[aria-busy=false]"), "the page to settle")

    def count(self, selector: str) -> int:
        return int(self.script("return document.querySelectorAll(arguments[0]).length", selector))

    def text(self, selector: str = "body") -> str:
        """With each run of white space as one space."""
        found = self.script("return [...document.querySelectorAll(arguments[0])]"
                            ".map((element) => element.innerText)", selector)
        return " ".join(" ".join(found).split())

    def wait_text(self, selector: str, words: str) -> None:
        wait_for(lambda: words in self.text(selector), f"{words!r} in {selector}")

    def click(self, selector: str) -> None:
        wait_for(lambda: self.count(selector), selector)
        self.driver.find_element("css selector", selector).click()
        self.settle()

    def choose(self, picker: str, text: str) -> None:
        options = self.driver.find_elements("css selector", f"[aria-label='{picker}'] option")
        next(option for option in options if text in option.text).click()
        self.settle()

    def press(self, keys: str) -> None:
        for key in keys:
            webdriver.ActionChains(self.driver, duration=0).send_keys(key).perform()
            self.settle()

    def mouse(self, kind: str, selector: str, share: float, y: float = 20, **more: object) -> None:
        """An event on a chart, `share` of the way along its time axis."""
        box = self.script("return document.querySelector(arguments[0]).getBoundingClientRect()",
                          selector + " .time-chart")
        x = box["left"] + GUTTER + share * (box["width"] - GUTTER)
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent",
                                    {"type": kind, "x": x, "y": box["top"] + y, **more})

    def drag(self, selector: str, start: float, end: float, y: float = 20) -> None:
        """From a place to the same place is a click."""
        for kind, share in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self.mouse(kind, selector, share, y, button="left", clickCount=1)
        self.settle()

    def problems(self) -> list[str]:
        """The console's errors and warnings since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] in ("SEVERE", "WARNING")]


def lacks_a_sandbox(browser: str) -> bool:
    """ChromeDriver does not pass on why the browser ended."""
    with tempfile.TemporaryDirectory() as folder:
        tried = run(browser, *FLAGS, f"--user-data-dir={folder}", "--dump-dom", "about:blank",
                    status=None)
    return tried.returncode != 0 and any(word in tried.stderr for word in ("sandbox", "namespace"))


@contextmanager
def chromium() -> Iterator[Page]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    try:
        driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    except WebDriverException:
        need(os.geteuid() == 0 or not lacks_a_sandbox(options.binary_location),
             "a sandbox for Chromium: user namespaces, or the package chromium-sandbox")
        raise
    try:
        page = Page(driver)
        page.resize()
        yield page
    finally:
        driver.quit()
