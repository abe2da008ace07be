from pathlib import Path

import pytest

from pyannote_bicseg.evaluation.names import named


@pytest.mark.parametrize(
    ("systems", "names"),
    [
        (["runs/ours/calls", "runs/theirs/calls"], ["ours", "theirs"]),
        (["runs/ours/calls", "sequential"], ["ours", "sequential"]),
        (["runs/ours/calls", "runs/theirs"], ["ours", "theirs"]),
        (["runs/calls", "runs/theirs"], ["runs", "theirs"]),
        (["corpora/calls"], ["calls"]),
        (["runs/lr=0.1", "runs/theirs"], ["lr=0.1", "theirs"]),
        (["Ours w/ VAD=runs/lr=0.1", "lr=1=runs/theirs"], ["Ours w/ VAD", "lr=1"]),
        (["Paper=sequential:paper", "-"], ["Paper", "stdin"]),
    ],
)
def test_a_system_is_named_as_asked_and_never_after_the_corpus(
    systems, names, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for folder in "ours/calls", "theirs/calls", "calls", "lr=0.1", "../corpora/calls":
        Path("runs", folder).mkdir(parents=True)
    found = named(systems, Path("corpora/calls"))
    assert list(found) == names
    assert all(given.endswith(path) for given, path in zip(systems, found.values(), strict=True))
