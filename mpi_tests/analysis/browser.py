"""Headless Chromium, driven over its DevTools pipe, in a network namespace from which it can reach nothing."""

import base64
import fcntl
import json
import os
import select
import subprocess

from launching import TIME_LIMIT

ISOLATED = ["unshare", "--net", "--map-root-user"]
OPTIONS = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-first-run --remote-debugging-pipe"


class Browser:
    def __init__(self, folder):
        (commands, self._commands), (self._replies, replies) = os.pipe(), os.pipe()

        def give_pipes():
            for number, end in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, replies)], 3):
                os.dup2(end, number)

        self._process = subprocess.Popen(
            [*ISOLATED, "chromium", *OPTIONS.split(), f"--user-data-dir={folder}", "about:blank"],
            preexec_fn=give_pipes,
            close_fds=False,
            env=os.environ | {"HOME": str(folder)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        os.close(commands)
        os.close(replies)
        self._unread, self._sent, self._session, self.events = b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Network", "Runtime", "Log":
            self.call(f"{domain}.enable")
        self.resize(1200, 900)

    def close(self):
        os.close(self._commands)  # At which it exits.
        try:
            self._process.wait(TIME_LIMIT)
        finally:
            self._process.kill()
            os.close(self._replies)

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._replies], [], [], TIME_LIMIT)[0], "Chromium does not answer"
            more = os.read(self._replies, 1 << 20)
            assert more, "Chromium has exited"
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self._sent += 1
        request = {"id": self._sent, "method": method, "params": parameters, **self._session}
        os.write(self._commands, json.dumps(request).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._sent:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def events_of(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.events_of("Page.loadEventFired"):
            self._receive()

    def value(self, expression):
        """Once what is pending has been drawn."""
        script = f"new Promise(requestAnimationFrame).then(() => {expression})"
        reply = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def text(self, identifier):
        return self.value(f"document.getElementById('{identifier}').innerText")

    def box(self, identifier):
        """Scrolls to the element."""
        element = f"document.getElementById('{identifier}')"
        return self.value(
            f"({element}.scrollIntoView({{block: 'nearest'}}), {element}.getBoundingClientRect().toJSON())"
        )

    def mouse(self, kind, point, **details):
        self.call("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **details)

    def drag(self, start, end):
        for kind, point in ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
            self.mouse(kind, point, button="left", buttons=1, clickCount=1)

    def click(self, identifier):
        box = self.box(identifier)
        self.drag(*[(box["x"] + 5, box["y"] + 5)] * 2)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
