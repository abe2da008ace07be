"""Both pages, in Chromium and in Firefox, from a file and from Python's own server."""

import browsing
import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from pytest import approx  # noqa: PT013
from turns import annotation

from pyannote_bicseg.cli import main
from pyannote_bicseg.io.labels import write_labels


@pytest.fixture(scope="module", params=browsing.PROGRAMS)
def window(request):
    with browsing.start(request.param) as driver:
        yield browsing.Tab(driver)


@pytest.fixture
def tab(window):
    window.faults.clear()
    yield window
    assert not window.faults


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
