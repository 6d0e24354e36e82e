"""index.html in a real browser."""

import math
import shutil
import subprocess
import time

import pytest
from browser import ISOLATED, Browser
from snapshots import HOSTILE, Rank, hostile, report_on, solver

SHIFT = 8
LATE_COLOUR = [74, 29, 122, 255]
WAITING_COLOUR, OUTSIDE_COLOUR = [238, 143, 43, 255], [226, 231, 237, 255]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode != 0:
        pytest.skip("namespaces are not allowed here")
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture
def show(browser, shell):
    """Opens the page of some snapshots. It must request nothing but itself, and draw no complaint."""
    page = shell.directory / "out/index.html"

    def show(ranks):
        report_on(shell, ranks)
        browser.open(page)

    yield show
    assert [event["request"]["url"] for event in browser.events_of("Network.requestWillBeSent")] == [page.as_uri()]
    assert browser.events_of("Runtime.exceptionThrown", "Log.entryAdded") == []


def point_in(browser, canvas, across, down):
    """From fractions of the part inside the axes."""
    box = browser.box(canvas)
    left, top, right = (48, 22, 76) if canvas == "timeline" else (48, 48, 0)
    return box["x"] + left + across * (box["width"] - left - right), box["y"] + top + down * (box["height"] - top)


def tip_at(browser, *where):
    browser.mouse("mouseMoved", point_in(browser, *where))
    return browser.text("tip")


def colour_at(browser, canvas, across, down):
    (x, y), box = point_in(browser, canvas, across, down), browser.box(canvas)
    # Through a copy, since Chromium warns of a canvas that is read twice.
    copy = f"copy.drawImage(byId('{canvas}'), {-round(x - box['x'])}, {-round(y - box['y'])})"
    return browser.value(
        f"{{ const copy = new OffscreenCanvas(1, 1).getContext('2d'); {copy}; "
        "return [...copy.getImageData(0, 0, 1, 1).data]; }"
    )


def zoom(browser, factor, across, down, modifiers=0):
    point = point_in(browser, "timeline", across, down)
    before = browser.text("view")
    browser.mouse("mouseWheel", point, deltaX=0, deltaY=-300 * math.log(factor), modifiers=modifiers)
    assert any(browser.text("view") != before for _ in range(600))  # A wheel's event is delivered some frames later.


def test_the_summary_and_the_timeline_show_who_was_waited_for(browser, show):
    show(solver(4, 10, late=2))
    assert browser.text("title") == "Profile of solver"
    assert "Imbalance: rank 2" in browser.text("findings")
    assert "rank 2 to arrive\t143 ms" in browser.text("waits")
    assert "MPI_Allreduce" in browser.text("sites")
    assert colour_at(browser, "timeline", 0.07, 0.03) == WAITING_COLOUR
    assert colour_at(browser, "timeline", 0.07, 0.53) == OUTSIDE_COLOUR
    assert tip_at(browser, "timeline", 0.07, 0.1).splitlines() == [
        "rank 0 on node0",
        "MPI_Allreduce at solver+0x1100",
        "6.50 ms from 3.50 ms",
        "waited for rank 2",
    ]
    mark = browser.box("mark")
    assert (mark["x"], mark["y"]) == pytest.approx(point_in(browser, "timeline", 0.035, 0.5), abs=1)


def test_the_timeline_zooms_about_the_pointer_and_pans(browser, show):
    show(solver(4, 10, late=2))
    whole = browser.text("view")
    assert whole.startswith("Showing 100 ms from 0,")
    zoom(browser, 10, 0.5, 0.5)
    assert browser.text("view").startswith("Showing 10.0 ms from 45.0 ms,")
    assert colour_at(browser, "timeline", 0.25, 0.03) == WAITING_COLOUR
    browser.drag(point_in(browser, "timeline", 0.75, 0.5), point_in(browser, "timeline", 0.25, 0.5))
    assert browser.text("view").startswith("Showing 10.0 ms from 50.0 ms,")
    assert colour_at(browser, "timeline", 0.25, 0.03) == OUTSIDE_COLOUR
    browser.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowLeft")
    assert browser.text("view").startswith("Showing 10.0 ms from 48.0 ms,")
    browser.click("reset")
    assert browser.text("view") == whole


def test_the_matrix_has_senders_in_rows(browser, show):
    show([Rank(0, 2, traffic=[(1, 3, 2048)]), Rank(1, 2)])
    assert tip_at(browser, "matrix", 0.75, 0.25) == "from rank 0 to rank 1\n3 messages, 2.00 KiB"
    assert sum(colour_at(browser, "matrix", 0.75, 0.25)) < sum(colour_at(browser, "matrix", 0.25, 0.75))


def test_names_stay_text(browser, show):
    show(hostile())
    assert browser.value("document.getElementById('title').textContent").endswith(HOSTILE.decode(errors="replace"))
    assert "</script><script>hit=1</script>" in browser.text("sites")
    assert "<img src=x" in tip_at(browser, "timeline", 0.5, 0.2)
    assert browser.value("[typeof hit, document.images.length, document.scripts.length]") == ["undefined", 0, 3]


def test_the_policy_forbids_other_scripts_and_all_requests(browser, shell):
    browser.open(report_on(shell, [Rank(0, 1)]).directory / "index.html")
    assert browser.value("fetch('data:,').then(() => 'fetched', () => 'refused')") == "refused"
    assert browser.value("(append(document.body, 'script', 'hit = 1'), typeof hit)") == "undefined"


def test_512_ranks_with_512k_calls_stay_quick(browser, show, shell):
    show(solver(512, 512, late=300))
    started = time.monotonic()
    assert "Imbalance: rank 300 spent" in browser.text("findings")
    assert "rank 300 to arrive" in browser.text("waits")
    assert browser.value("timeline.lanes.reduce((calls, lane) => calls + lane.reach.length, 0)") == 512 * 1024
    assert browser.text("view").endswith("ranks 0\N{EN DASH}511.")
    assert colour_at(browser, "timeline", 1.02, 300.5 / 512) == LATE_COLOUR
    zoom(browser, 32, 0.5, 300.5 / 512, SHIFT)
    zoom(browser, 100, 0.5, 0.5)
    assert tip_at(browser, "timeline", 0.5, 300.5 / 512).startswith("rank 300 on node9")
    assert browser.value("document.querySelectorAll('*').length") < 1000
    assert time.monotonic() - started < 20
    assert (shell.directory / "out/index.html").stat().st_size < 20 << 20
