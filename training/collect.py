"""Lay out the files that `manifest.toml` names, from clones of its repositories.

python -m training.collect CLONES DATA

CLONES/OWNER/NAME is a clone, bare or not, and is made if it is missing. DATA gets noise/, music/,
rooms/, teacher/, and ROLE/CORPUS/SPEAKER/SITTING/ for the roles speech, calibration and test.
"""

import csv
import re
import subprocess
import sys
import tomllib
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

UNKNOWN = "unknown"  # the speaker of clips that come with none


def files(clone: Path, commit: str, pattern: str) -> Iterator[tuple[re.Match[str], bytes]]:
    """Each path of a commit that matches, with its content. Partial clones lack some."""
    git = ["git", "-C", str(clone)]
    paths = subprocess.check_output([*git, "ls-tree", "-rz", "--name-only", commit], text=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": -1}
    with subprocess.Popen([*git, "cat-file", "--batch"], **pipes) as reader:
        for match in filter(None, map(re.compile(pattern).fullmatch, paths.split("\0"))):
            reader.stdin.write(f"{commit}:{match[0]}\n".encode())
            reader.stdin.flush()
            if (size := reader.stdout.readline().split()[-1]).isdigit():
                yield match, reader.stdout.read(int(size) + 1)[:-1]


def common_voice_speakers(clone: Path, source: dict[str, Any]) -> dict[str, str]:
    return {
        row["path"]: row["client_id"][:16]
        for _, table in files(clone, source["commit"], source.get("tables", "(?!)"))
        for row in csv.DictReader(
            table.decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
        )
    }


def role(speaker: str, source: dict[str, Any]) -> str | None:
    if speaker in map(str, source.get("left_out", ())):
        return None
    if speaker in map(str, source.get("test", ())):
        return "test"
    drawn = zlib.crc32(speaker.encode()) / 2**32 < source.get("calibration", 0)
    return "calibration" if drawn and speaker != UNKNOWN else "speech"


def collect(source: dict[str, Any], clone: Path, data: Path) -> None:
    speakers, clips = common_voice_speakers(clone, source), Counter[str]()
    for match, content in files(clone, source["commit"], source["files"]):
        path, folder, named = Path(match[0]), data / source["kind"], match.groupdict()
        if source["kind"] == "speech":
            speaker = named.get("speaker") or speakers.get(path.name, UNKNOWN)
            clips[speaker] += 1
            kept = clips[speaker] <= source.get("most_clips", clips[speaker])
            if not (kept and (use := role(speaker, source))):
                continue
            folder = data / use / source["corpus"] / speaker / named.get("sitting", "only")
        folder.mkdir(parents=True, exist_ok=True)
        # With its folder's name, since one name can stand for several words of a speaker.
        (folder / f"{path.parent.name}+{path.name}").write_bytes(content)


def main(clones: Path, data: Path) -> None:
    for source in tomllib.loads(Path(__file__).with_name("manifest.toml").read_text())["source"]:
        clone = clones / source["repository"]
        if not clone.exists():
            address = f"https://github.com/{source['repository']}"
            subprocess.run(["git", "clone", "--bare", address, clone], check=True)
        collect(source, clone, data)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
