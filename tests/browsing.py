"""Running `linepatrol review`, and working its page as a user does."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
from playwright.sync_api import expect

PATIENCE = 60_000
"""Milliseconds. The tests share their cores."""
expect.set_options(timeout=PATIENCE)


class Server:
    """It keeps its list of recent surveys in `home`."""

    def __init__(self, home, *arguments):
        program = Path(sys.executable).with_name("linepatrol")
        self.process = subprocess.Popen(
            [program, "review", *arguments, "--no-browser", "--name", "ann"],
            cwd=home,
            env=os.environ | {"XDG_STATE_HOME": str(home / ".state")},
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.address = self.process.stdout.readline().strip()
        url = httpx.URL(self.address)
        base = url.copy_with(query=None)
        self.client = httpx.Client(base_url=base, params=url.params, trust_env=False, timeout=60)

    def open(self, survey):
        """Gives its key."""
        return self.client.post("/api/open", json={"folder": str(survey)}).json()["key"]

    def stop(self, how=signal.SIGINT):
        """Gives its exit code."""
        self.client.close()
        self.process.send_signal(how)
        errors = self.process.communicate(timeout=60)[1]
        assert "Traceback" not in errors, errors
        return self.process.returncode


class Tab:
    """`faults` gathers script errors, and requests to any other origin."""

    def __init__(self, browser, address, touch=False):
        size = {"width": 768, "height": 1024} if touch else {"width": 1366, "height": 768}
        self.page = browser.new_page(viewport=size, has_touch=touch, is_mobile=touch)
        self.page.set_default_timeout(PATIENCE)
        self.touch, self.faults, self._held = touch, [], []
        own = (address.split("?")[0], "data:", "blob:")
        self.page.on("console", self._on_console)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", lambda to: to.url.startswith(own) or self.faults.append(to.url))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(address)
        self.settle()

    def _on_console(self, line):
        # A refusal is an answer that the page shows, and tests look for that.
        if line.type == "error" and not line.text.startswith("Failed to load resource"):
            self.faults.append(line.text)

    def settle(self):
        if not self._held:
            self.page.wait_for_function(
                "() => document.body.ariaBusy === 'false'", timeout=PATIENCE
            )

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)
            self.settle()

    def type(self, text, then="Enter"):
        self.page.keyboard.type(text)
        self.press(then)
        self.pause()

    def pause(self):
        """No key acts until typing has stopped."""
        self.page.wait_for_timeout(550)

    def button(self, name, within="body"):
        return self.page.locator(within).get_by_role("button", name=name, exact=True)

    def hit(self, target):
        target.tap() if self.touch else target.click()
        self.settle()

    def click(self, *names, within="body"):
        for name in names:
            self.hit(self.button(name, within).first)
            if self.touch:  # or the next tap in the same place is half of a double tap
                self.page.wait_for_timeout(360)

    def field(self, label):
        return self.page.get_by_role("textbox", name=label, exact=True)

    def fill(self, label, text):
        self.hit(self.field(label))
        self.field(label).fill(text)

    def choose(self, label, value):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(value)
        self.settle()

    def tick(self, kind, *ids):
        for key in ids:
            self.hit(self.page.get_by_label(f"Select {kind} {key}", exact=True))

    def row(self, text):
        self.hit(self.page.locator(".entry", has_text=text))

    def drag(self, start, end):
        """In pixels of the viewer."""
        box = self.page.locator("#viewer").bounding_box()
        points = [{"x": box["x"] + x, "y": box["y"] + y} for x, y in (start, end)]
        if self.touch:
            screen = self.page.context.new_cdp_session(self.page)
            for kind, at in (("Start", points[:1]), ("Move", points[1:]), ("End", [])):
                screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
            self.page.wait_for_timeout(400)  # a tap straight after a swipe only stops the swipe
            return
        self.page.mouse.move(**points[0])
        self.page.mouse.down()
        self.page.mouse.move(**points[1])
        self.page.mouse.up()

    def shows(self, where, text):
        expect(self.page.locator(where)).to_contain_text(text)

    def reload(self):
        self.page.reload()
        self.settle()

    def fail(self, part="/decisions/"):
        """Until `mend`, such requests get no answer."""
        self.page.route(re.compile(part), lambda route: route.abort())

    def hold(self, part="/decisions/"):
        """Until `mend`, such requests wait."""
        self._held = [None]
        self.page.route(re.compile(part), lambda route: self._hold(route))

    def _hold(self, route):
        self._held.append(route) if self._held else route.continue_()

    def mend(self):
        held, self._held = self._held[1:], []
        for route in held:
            route.continue_()
        self.settle()
        self.page.unroute_all()
