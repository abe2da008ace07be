"""Start Chromium or Firefox with no network of its own, and use a page as a person would."""

import os
import shutil

import pytest

PROGRAMS = {
    "chromium": (("chromium", "chromium-browser", "google-chrome"), "chromedriver"),
    "firefox": (("firefox-esr", "firefox"), "geckodriver"),
}
CHROMIUM_FLAGS = """
    --headless --disable-gpu --disable-quic --no-first-run --mute-audio
    --disable-background-networking --disable-component-update --disable-sync
"""
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "media.default_volume": "0.0",  # silent, so that it plays with no sound card
    "dom.ipc.processPrelaunch.enabled": False,
}


def start(name):
    webdriver = pytest.importorskip("selenium.webdriver")
    programs, driver = PROGRAMS[name]
    program = next(filter(None, map(shutil.which, programs)), None)
    if not program or not shutil.which(driver):
        pytest.skip(f"needs {name} and {driver}")
    options = webdriver.FirefoxOptions() if name == "firefox" else webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = program, True
    if name == "firefox":
        options.add_argument("--headless")
        for preference in FIREFOX_PREFERENCES.items():
            options.set_preference(*preference)
        return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which(driver)))
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    for flag in *CHROMIUM_FLAGS.split(), no_names, "--no-proxy-server", *["--no-sandbox"] * is_root:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which(driver)))


class Tab:
    """`$` and `$$` find elements in the expressions that it is asked for."""

    def __init__(self, driver):
        self.driver, self.faults = driver, []
        driver.script.add_javascript_error_handler(lambda error: self.faults.append(error.text))

    def open(self, address, width=1200, height=800):
        size = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(self.driver.current_window_handle, size)
        self.driver.get(address if isinstance(address, str) else address.as_uri())

    def ask(self, expression):
        finders = "const $$ = (s) => [...document.querySelectorAll(s)], $ = (s) => $$(s)[0];"
        return self.driver.execute_script("return window.eval(arguments[0])", finders + expression)

    def wait(self, expression):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 30, 0.05).until(
            lambda _: self.ask(expression), expression
        )

    def texts(self, selector):
        return self.ask(f"$$({selector!r}).map((one) => one.textContent)")

    def bring(self, selector):
        """Scroll to an element, and let the page draw what has come into sight."""
        self.ask(f"$({selector!r}).scrollIntoView({{block: 'center'}})")
        self.ask("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def point(self, selector, share=0.5):
        """Actions that start with the mouse at `share` of an element's width."""
        from selenium.webdriver import ActionChains

        self.bring(selector)
        box = self.ask(f"$({selector!r}).getBoundingClientRect().toJSON()")
        actions = ActionChains(self.driver, duration=0)
        place = round(box["x"] + share * box["width"]), round(box["y"] + box["height"] / 2)
        actions.w3c_actions.pointer_action.move_to_location(*place)
        return actions

    def click(self, selector, share=0.5):
        self.point(selector, share).click().perform()

    def press(self, keys):
        from selenium.webdriver import ActionChains

        ActionChains(self.driver).send_keys(keys).perform()

    def hear(self, selector, share=0.5):
        """Click, and give the moment from which the audio then plays."""
        self.ask(
            "window.began = null; $('audio').onseeking = (e) => began = e.target.currentTime; 0"
        )
        self.click(selector, share)
        # Loading may seek first, and the click's own seek moves the time before its event comes.
        self.wait("began !== null && !$('audio').seeking && $('audio').currentTime > began")
        began, now = self.ask("[began, $('audio').currentTime]")
        assert now < began + 10
        return began
