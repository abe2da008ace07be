import csv
import json
from pathlib import Path

ROWS = "uri,start,end,speaker\na,0,6,=Ana\na,4,8,Bo\nb,1,2,Bo\nb,3,4,Cy\n"


def test_the_three_formats_agree(bicseg):
    Path("calls.csv").write_text(ROWS)
    rows = list(csv.DictReader(bicseg("stats calls.csv --format csv").stdout.splitlines()))
    assert [(r["uri"], r["speaker"], float(r["seconds"]), float(r["share"])) for r in rows] == [
        ("a", "'=Ana", 6, 0.6),
        ("a", "Bo", 4, 0.4),
        ("b", "Bo", 1, 0.5),
        ("b", "Cy", 1, 0.5),
    ]
    found = json.loads(bicseg("stats - --format json", input=ROWS).stdout)
    assert found["recordings"]["a"]["total"]["overlap"] == float(rows[0]["recording_overlap"]) == 2
    assert found["corpus"]["speakers"]["Bo"]["seconds"] == 5
    last = [
        line.split() for line in bicseg("stats calls.csv").stdout.splitlines() if "TOTAL" in line
    ][-1]
    assert last == ["TOTAL", "12.0", "100.0%", "4", "3.0", "6.0", "2.0", "1", "1", "1.0"]


def test_a_recording_with_no_speech_keeps_its_row(bicseg):
    Path("quiet.rttm").touch()
    assert bicseg("stats quiet.rttm --format csv").stdout.splitlines()[1].startswith("quiet,,0")
    Path("empty").mkdir()
    assert "found no labels" in bicseg("stats empty", 1).stderr
