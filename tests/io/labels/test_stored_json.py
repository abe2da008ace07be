"""JSON labels of version 1, to the letter as release 0.1.0 wrote them."""

import pytest
from pyannote.core import Segment
from turns import rows

TURNS = """\
{
  "format": "pyannote-bicseg labels",
  "version": 1,
  "uri": "talk 1",
  "duration": 6.25,
  "segments": [
    {
      "start": 0.56,
      "end": 3.0,
      "label": "SPEAKER_00"
    },
    {
      "start": 2.5,
      "end": 5.3333333,
      "label": "Zoë B"
    }
  ]
}
"""
PHONES = """\
{
  "format": "pyannote-bicseg labels",
  "version": 1,
  "uri": "s",
  "duration": 0.31,
  "segments": [
    {
      "start": 0.0,
      "end": 0.12,
      "label": "pause"
    },
    {
      "start": 0.12,
      "end": 0.2,
      "label": ""
    },
    {
      "start": 0.2,
      "end": 0.31,
      "label": "7"
    }
  ]
}
"""
SILENCE = """\
{
  "format": "pyannote-bicseg labels",
  "version": 1,
  "uri": "q",
  "duration": 2.0,
  "segments": []
}
"""


@pytest.mark.parametrize(
    ("text", "task", "uri", "duration", "expected"),
    [
        (TURNS, "speakers", "talk 1", 6.25, [(0.56, 3, "SPEAKER_00"), (2.5, 5.3333333, "Zoë B")]),
        (PHONES, "phones", "s", 0.31, [(0, 0.12, "pause"), (0.12, 0.2, ""), (0.2, 0.31, "7")]),
        (SILENCE, "speakers", "q", 2, []),
    ],
    ids=["turns", "phones", "silence"],
)
def test_labels_of_version_1_open_whole(load, text, task, uri, duration, expected):
    ((name, labels),) = load(".json", text, task=task).items()
    assert (name, labels.annotation.uri, labels.notes) == (uri, uri, ())
    assert rows(labels.annotation) == expected
    assert list(labels.uem) == [Segment(0, duration)]
