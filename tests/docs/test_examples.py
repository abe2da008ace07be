"""Run the examples of the README and the docs, page by page, in a folder of recordings.

Python blocks run in one namespace. Of a shell block, only our own and pyannote's commands run. A
block whose first line is a comment naming a .yml or .py file is saved under that name.
"""

import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from pyannote.core import Annotation, Segment

from pyannote_bicseg.cli import main
from pyannote_bicseg.io.labels import write_labels

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
NEEDS_TORCH = re.compile(r"(from|import) (pyannote\.audio|whisperx|torch)|^pyannote-audio ", re.M)


def run_command(line):
    words = shlex.split(line, comments=True)
    if words[:1] == ["pyannote-audio"]:
        subprocess.run([Path(sys.executable).with_name(words[0]), *words[1:]], check=True)
    elif words[:1] == ["pyannote-bicseg"]:
        words, target = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
        result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        if target:
            Path(target).write_bytes(result.stdout_bytes)


def add_what_only_the_docs_use():
    samples, rate = soundfile.read("talk.flac")
    soundfile.write("call.wav", np.column_stack([samples, samples[::-1]]), rate)
    words = Annotation.from_records([(Segment(0.3, 0.6), 0, "dɪd ju")])
    write_labels(words, "field.TextGrid", tier="words")
    Path("eval").mkdir()
    for name in "talk.flac", "talk.rttm":
        shutil.copy(name, "eval")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, workspace, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    monkeypatch.chdir(shutil.copytree(workspace, tmp_path / "work"))
    add_what_only_the_docs_use()
    monkeypatch.setenv("PYANNOTE_METRICS_ENABLED", "0")  # pyannote.audio's telemetry
    namespace = {"__name__": "example"}
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if NEEDS_TORCH.search(code) and not find_spec("pyannote.audio"):
            continue  # .ci/pyannote runs these
        if named := re.match(r"# (\S+\.(?:yml|py))\n", code):
            Path(named[1]).write_text(code, encoding="utf-8")
        if language == "python":
            lines_above = "\n" * text.count("\n", 0, block.start(2))
            exec(compile(lines_above + code, str(page), "exec"), namespace)
        elif language in ("sh", "bash", "shell", "console"):
            for line in code.replace("\\\n", " ").splitlines():
                run_command(line.removeprefix("$ "))
