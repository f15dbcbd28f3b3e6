"""Chromium and Firefox behind the same few gestures. Places are (x, y) in CSS pixels of the window."""

import base64
import io
import itertools
import json
import os
import re
import subprocess
import time
from contextlib import contextmanager

import numpy as np
from PIL import Image

DESKTOP, PHONE = (1100, 700), (390, 664)
_PATIENCE_S = 180
_TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,  # with no proxy either, it is offline
    "network.proxy.type": 0,
    "webgl.force-enabled": True,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}
_LOG_FAULTS = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message));
  addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
  window.alert = () => faults.push("alert");
}"""


class Browser:
    """A subclass gives `goto`, `js`, `resize`, `drag`, `press`, `png` and `download`."""

    def open(self, path, size=DESKTOP):
        """With nothing kept from an earlier visit."""
        self.check()
        self.js("(() => { try { sessionStorage.clear() } catch {} })()")
        self.resize(size)
        self.goto(path.as_uri())
        self.wait_until_drawn()

    def check(self):
        assert not self.js("window.faults ?? []")

    def wait_until_drawn(self):
        wait_for(lambda: self.js("document.body?.dataset.state === 'drawn' || window.faults?.length > 0"))
        self.check()

    def settle(self):
        self.js(_TWO_FRAMES + ".then(() => null)")

    def ask(self, selector, expression):
        """About the first match, which is `it`."""
        return self.js(f"(it => {expression})(document.querySelector({json.dumps(selector)}))")

    def text(self, selector):
        return " ".join(self.ask(selector, "it.innerText ?? it.textContent").split())

    def box(self, selector):
        """(2, 2) its top left and its bottom right."""
        self.settle()
        return np.array(self.ask(selector, "(r => [[r.left, r.top], [r.right, r.bottom]])(it.getBoundingClientRect())"))

    def click(self, target):
        """A place, or a selector."""
        if isinstance(target, str):
            self.settle()  # typing may yet scroll its field into view
            self.ask(target, "it.scrollIntoView({block: 'center'}) ?? null")
            target = self.box(target).mean(0)
        self.drag([target])

    def fill(self, selector, text):
        self.ask(selector, "(it.focus(), it.select(), null)")
        self.press(*text)

    def picture(self, selector):
        (left, top), (right, bottom) = self.box(selector).round().astype(int)
        return np.array(Image.open(io.BytesIO(self.png())).convert("RGB"), int)[top:bottom, left:right]


class Chromium(Browser):
    def __init__(self, page):
        self.page, self.goto, self.js, self.png = page, page.goto, page.evaluate, page.screenshot
        self._devtools = page.context.new_cdp_session(page)
        page.add_init_script(f"({_LOG_FAULTS})()")
        page.set_default_timeout(1000 * _PATIENCE_S)

    def resize(self, size):
        """A phone has a touch screen."""
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self._devtools.send("Emulation.setTouchEmulationEnabled", {"enabled": size == PHONE, "maxTouchPoints": 2})

    def drag(self, places, button="left"):
        self.page.mouse.move(*map(float, places[0]))
        self.page.mouse.down(button=button)
        for place in places[1:]:
            self.page.mouse.move(*map(float, place))
        self.page.mouse.up(button=button)

    def touch(self, *paths):
        """One path of places for each finger."""
        for step, places in enumerate(zip(*paths, strict=True)):
            points = [{"x": float(x), "y": float(y), "id": finger} for finger, (x, y) in enumerate(places)]
            kind = "touchMove" if step else "touchStart"
            self._devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self._devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def download(self, selector, folder):
        with self.page.expect_download() as started:
            self.click(selector)
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path


class Firefox(Browser):
    """By WebDriver BiDi, since Playwright drives only its own build."""

    def __init__(self, socket, downloads):
        self._socket, self._ids, self._downloads = socket, itertools.count(), downloads
        self._send("session.new", capabilities={})
        self._send("script.addPreloadScript", functionDeclaration=_LOG_FAULTS)
        self._tab = {"context": self._send("browsingContext.create", type="tab")["context"]}

    def goto(self, url):
        self._send("browsingContext.navigate", url=url, wait="complete", **self._tab)

    def js(self, expression):
        as_json = f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))"
        reply = self._send("script.evaluate", expression=as_json, target=self._tab, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def resize(self, size):
        self._send("browsingContext.setViewport", viewport={"width": size[0], "height": size[1]}, **self._tab)

    def drag(self, places, button="left"):
        first, *rest = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in np.array(places).tolist())
        down, up = ({"type": kind, "button": 2 * (button == "right")} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", [first, down, *rest, up])

    def press(self, *keys):
        self._act(
            "key",
            [{"type": kind, "value": key.replace("Enter", "\ue006")} for key in keys for kind in ("keyDown", "keyUp")],
        )

    def png(self):
        return base64.b64decode(self._send("browsingContext.captureScreenshot", **self._tab)["data"])

    def download(self, selector, folder):
        self.click(selector)
        path = wait_for(lambda: next((own for own in self._downloads.glob("*.json") if own.stat().st_size), None))
        return path.move_into(folder)

    def _act(self, kind, actions):
        self._send("input.performActions", actions=[{"type": kind, "id": kind, "actions": actions}], **self._tab)

    def _send(self, method, **parameters):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": parameters}))
        reply = json.loads(self._socket.recv(_PATIENCE_S))
        assert reply["type"] == "success", reply
        return reply["result"]


def wait_for(find):
    deadline = time.monotonic() + _PATIENCE_S
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@contextmanager
def chromium(program):
    """Offline, and it fails if a page asks for anything but itself."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--enable-unsafe-swiftshader"])
        page, strays = browser.new_page(offline=True), []
        page.on(
            "request",
            lambda ask: ask.is_navigation_request() or ask.url[:5] in ("data:", "blob:") or strays.append(ask.url),
        )
        yield Chromium(page)
        browser.close()
    assert not strays


@contextmanager
def firefox(program, profile):
    """On a virtual screen, since it has no WebGL when headless."""
    from websockets.sync.client import connect

    (downloads := profile / "downloads").mkdir()
    preferences = _FIREFOX_PREFERENCES | {"browser.download.dir": str(downloads)}
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with (
        _running(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], profile / "screen.log", r"(?m)^\d+$") as screen,
        _running(command, profile / "firefox.log", r"ws://\S+", DISPLAY=f":{screen}") as address,
        connect(f"{address}/session", max_size=None, proxy=None, ping_interval=None) as socket,
    ):
        yield Firefox(socket, downloads)


@contextmanager
def _running(command, log_path, ready, **environment):
    """Gives what matches `ready` in its output."""
    with (
        log_path.open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | environment) as process,
    ):
        try:
            yield wait_for(lambda: re.search(ready, log_path.read_text(errors="replace")))[0]
        finally:
            process.terminate()
