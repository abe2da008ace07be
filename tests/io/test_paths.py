import os

import pytest

from pyannote_bicseg.io.paths import find_files, write_atomically


def test_find_files_takes_any_case_and_follows_links_without_looping(tmp_path):
    for name in (
        "top/b.WAV",
        "top/a/c.mp3",
        "top/._b.WAV",
        "top/.git/d.wav",
        "top/b.rttm",
        "e/f.m4a",
    ):
        write_atomically(tmp_path / name, "")
    top = tmp_path / "top"
    (top / "linked").symlink_to(tmp_path / "e")
    (top / "a" / "loop").symlink_to(top)
    assert find_files(top) == [top / "a/c.mp3", top / "b.WAV", top / "linked/f.m4a"]


def test_a_broken_link_is_listed_if_it_may_have_led_to_recordings(tmp_path):
    for name in "loop", "loop.wav", "loop.pdf":
        (tmp_path / name).symlink_to(name)
    assert find_files(tmp_path) == [tmp_path / "loop", tmp_path / "loop.wav"]


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    path = tmp_path / ("é" * 120)
    write_atomically(path, "old é")

    def refuse(*_):
        raise OSError("no room")

    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(OSError, match="no room"):
        write_atomically(path, "new")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == "old é".encode()
