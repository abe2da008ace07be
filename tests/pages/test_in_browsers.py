"""Both pages, in Chromium and in Firefox, from a file and from Python's own server."""

import base64
import json
import shutil
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import browsing
import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from pytest import approx  # noqa: PT013
from turns import annotation

from pyannote_bicseg.cli import main
from pyannote_bicseg.io.labels import write_labels

HOURS = 3 * 3600
ODD = "</script><b>'Bo\"&"
NAMES = [ODD, *(f"Speaker_{number}" for number in range(1, 11)), "Anastasia_Papadopoulou_" * 2]
LEFT, RIGHT = "\ue012", "\ue014"
BOTH = pytest.mark.parametrize("page", ["view", "report"])
CUT_OFF = """$$('body *').filter((one) => {
  const { width, left, right } = one.getBoundingClientRect();
  const clips = getComputedStyle(one).overflowX != 'visible';
  const scrolls = clips && one.scrollWidth > one.clientWidth + 1;
  const outside = left < 0 || right > document.documentElement.clientWidth + 1;
  return width && !one.closest('.turns, .errors, .over') && (outside || scrolls);
}).map((one) => one.outerHTML.slice(0, 80))"""


def dozen(seconds, late=0.0):
    """Twelve speakers who take turns every 5 s."""
    starts = enumerate(range(0, seconds, 5))
    return annotation(*((s + 0.123 + late, s + 5, NAMES[n % 12]) for n, s in starts), uri="talk")


def write_pages(folder, seconds, *options):
    write_labels(dozen(seconds), folder / "talk.json")
    write_labels(dozen(seconds, late=1), folder / "late.json")
    words = [{"word": f" w{n}", "start": n + 0.25, "end": n + 0.75} for n in range(seconds)]
    words[1]["word"] = " <img src=x>"
    segments = [{"words": words[n : n + 7]} for n in range(0, seconds, 7)]
    (folder / "words.json").write_text(json.dumps({"segments": segments}))
    for line in (
        f"view talk.wav --labels talk.json --transcript words.json -o view.html {options[0]}",
        f"compare talk.json {NAMES[-1]}=late.json Ours=talk.json --html report.html {options[1]}",
    ):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Pages of two minutes that hold their audio, and of three hours that link to it."""
    root = tmp_path_factory.mktemp("site")
    for name, seconds in ("short", 120), ("long", HOURS):
        (root / name).mkdir()
        soundfile.write(root / name / "talk.wav", np.zeros(4000 * seconds, "i2"), 4000, "PCM_U8")
    write_pages(root / "short", 120, "", "--embed-audio")
    write_pages(root / "long", HOURS, "--link-audio", "")
    (root / "short/talk.wav").unlink()
    return root


@pytest.fixture(scope="module")
def served(site):
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)
    )
    Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()


@pytest.fixture(scope="module", params=browsing.PROGRAMS)
def window(request):
    with browsing.start(request.param) as driver:
        yield browsing.Tab(driver)


@pytest.fixture
def tab(window):
    window.faults.clear()
    yield window
    assert not window.faults


def in_sight(tab):
    """The first and the last second of the first timeline."""
    return tab.ask("((t) => [t.start, t.start + t.span])(timelines.get($('.recording')))")


@BOTH
def test_three_hours_from_a_server_play_zoom_and_follow(tab, served, page):
    tab.open(f"{served}/long/{page}.html")
    pixel = HOURS / 900
    began = tab.hear(".turns", 0.75)
    assert began == approx(0.75 * HOURS, abs=pixel)
    tab.press(" ")
    place = "$('.cursor').getBoundingClientRect().x"
    before = tab.ask(place)
    tab.press("+" * 10)
    first, last = in_sight(tab)
    assert (last - first, tab.ask(place)) == (approx(2), approx(before, abs=2))

    # Into the middle of a turn, which begins out of sight.
    tab.ask("player.seek(0), player.seek(8102)")
    assert tab.texts(".turns i") == [ODD] * (1 if page == "view" else 3)
    assert (
        tab.ask("$('.turns i').getBoundingClientRect().x - $('.axis').getBoundingClientRect().x")
        == 0
    )
    assert tab.hear(".turns", 0.9) == approx(8103.6, abs=0.3)
    assert tab.texts(".chosen") == [f"{ODD}: 2:15:00.123 to 2:15:05.000 (4.877 s)"]
    tab.wait("$('audio').currentTime > 8104.2")
    tab.press(" ")
    first, last = in_sight(tab)
    assert 8103 < first <= tab.ask("$('audio').currentTime") <= last + 0.1


@BOTH
def test_a_page_with_its_audio_obeys_the_keys(tab, site, page):
    tab.open(site / f"short/{page}.html", height=400)
    assert tab.hear(".turns", 0.5) == approx(60, abs=0.5)
    tab.click(".in")  # Space must not press this button again
    tab.ask("scrollTo(0, 0)")
    box = tab.ask("$('.player .play').getBoundingClientRect().toJSON()")
    assert (
        tab.ask("document.elementFromPoint({x} + 9, {y} + 9).textContent".format(**box)) == "Pause"
    )
    tab.press(" ")
    paused, then = tab.ask("[$('audio').paused, player.time]")
    tab.press(RIGHT + RIGHT + LEFT)
    tab.wait("!player.seekWaits")
    assert (paused, tab.ask("$('audio').currentTime")) == (True, approx(then + 5, abs=0.01))
    tab.press(" ")
    tab.wait(f"$('audio').currentTime > {then + 5.05}")
    first, last = in_sight(tab)
    assert (last - first, tab.ask("scrollY")) == (approx(60), 0)

    tab.press(" ")
    tab.point(".turns").click_and_hold().move_by_offset(100, 0).release().perform()
    assert in_sight(tab)[0] == approx(first - 6000 / tab.ask("$('.axis').clientWidth"), abs=0.1)
    assert tab.ask("$('audio').paused")


@BOTH
def test_a_phone_shows_everything_and_a_dozen_colours(tab, site, page):
    tab.open(site / f"short/{page}.html", width=390)
    assert tab.ask("$('h1').getBoundingClientRect().bottom") < 300
    tab.click(".turns", 0.02)
    assert tab.ask(CUT_OFF) == []
    assert tab.ask("$$('td').every((cell) => cell.getBoundingClientRect().height > 0)")
    colours = tab.ask("$$('.turns i').map((i) => [i.bar[2], getComputedStyle(i).backgroundColor])")
    assert len({tuple(pair) for pair in colours}) == len({colour for _, colour in colours}) == 12


@BOTH
@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs Poppler")
def test_print_keeps_the_bars_and_all_the_text(tab, site, page, tmp_path):
    from PIL import Image

    tab.open(site / f"short/{page}.html", height=300)
    (tmp_path / "page.pdf").write_bytes(base64.b64decode(tab.driver.print_page()))  # no backgrounds
    subprocess.run(["pdftoppm", "-r", "30", "page.pdf", "page"], cwd=tmp_path, check=True)
    inks = {ink for file in tmp_path.glob("*.ppm") for _, ink in Image.open(file).getcolors(10**6)}
    assert {(0x7C, 0xB8, 0xF2), (0xE0, 0x8C, 0xF0)} <= inks  # the first and the last speaker's
    text = subprocess.check_output(["pdftotext", "page.pdf", "-"], cwd=tmp_path, text=True)
    assert set(tab.texts("td")) | ({"w119"} if page == "view" else set()) <= set(text.split())


@pytest.mark.parametrize("start", [4.9, 3.2])  # a sliver of a turn at the left, and at the right
def test_close_up_a_short_bar_has_its_whole_name_beside_it(tab, site, start):
    tab.open(site / "short/view.html", width=390)
    tab.ask(f"(player.timeline.zoomTo(2), player.timeline.moveTo({start}))")
    readable = """$$('.turns i').filter((bar) => {
      const range = document.createRange();
      range.selectNodeContents(bar);
      const frame = getComputedStyle(bar).overflow == 'visible' ? bar.parentNode : bar;
      const [text, room] = [range, frame].map((one) => one.getBoundingClientRect());
      return room.left <= text.left && text.right <= room.right;
    }).map((bar) => bar.textContent)"""
    assert tab.ask(readable) == NAMES[:2]


def test_the_transcript_follows_the_sound_and_a_click_in_it_seeks(tab, site):
    tab.open(site / "long/view.html")
    assert tab.texts("article:first-child :is(bdi, p)") == [ODD, "w0 <img src=x> w2 w3 w4"]
    assert tab.hear("span[data-start='9000.25']") == approx(9000.25, abs=0.3)
    tab.wait("Number($('.spoken').dataset.start) > 9001")
    tab.press(" ")
    tab.click(".turns", 0.25)
    tab.press(" ")
    word, pane = (
        tab.ask(f"$('{one}').getBoundingClientRect().toJSON()")
        for one in (".spoken", ".transcript")
    )
    assert pane["top"] <= word["top"] < word["bottom"] <= pane["bottom"]
    assert int(tab.texts(".spoken")[0].strip(" w")) == approx(HOURS / 4, abs=15)
    assert tab.texts(".talk tbody tr:first-child td") == ["14:38", "8.3%", "180", "0:05"]


def test_a_report_links_rows_to_timelines_with_errors_and_their_own_audio(
    tab, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name, seconds in ("a", 10), ("b #1?", 8), ("lost", 8):
        write_labels(annotation((0, 4, "Ana"), (4, 8, "Bo"), uri=name), f"said/{name}.rttm")
        write_labels(annotation((0, 4, "y"), (4, 8, "x"), uri=name), f"good/{name}.rttm")
        soundfile.write(f"said/{name}.wav", np.zeros(8000 * seconds), 8000)
    write_labels(annotation((1, 6, "x"), (6, 10, "y"), uri="a"), "bad/a.rttm")
    CliRunner().invoke(main, ["compare", "said", "good", "bad", "--html", "web/page.html"])
    (tmp_path / "said/lost.wav").unlink()
    tab.open(tmp_path / "web/page.html")

    assert tab.texts("h1")[0].startswith("good has the lowest DER, 0.0% against 87.5% for bad")
    assert tab.texts("td[data-heading='DER ↓'] .best") == ["0.0"]
    assert tab.ask("getComputedStyle($('thead')).display") != "none"
    assert tab.texts("h3") == tab.texts("tbody a") == ["b #1?", "lost", "a"]
    tab.click("tbody tr:last-child a")
    assert tab.texts(":target h3") == ["a"]
    assert tab.hear(":target .turns") == approx(5, abs=0.3)
    said, good, bad = tab.ask(
        "$$(':target .lane').map((lane) => [...lane.querySelectorAll('i')].map((i) => i.bar[3]))"
    )
    assert good == said
    assert bad == [*said, "var(--missed)", "var(--confused)", "var(--false)"]
    assert tab.hear("#recording-1 .turns") == approx(4, abs=0.3)
    assert tab.ask("$('audio').duration") == approx(8)
    tab.click("#recording-2 .turns")
    tab.wait("$('.clock').textContent.startsWith('The audio has moved')")
