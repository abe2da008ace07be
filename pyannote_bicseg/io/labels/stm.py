"""NIST's STM, a transcript with a row for each turn: file channel speaker start end text."""

from collections import defaultdict

from pyannote_bicseg.errors import LabelError
from pyannote_bicseg.io.labels.rows import Labels, Row, Source, gather
from pyannote_bicseg.io.labels.rttm import split
from pyannote_bicseg.io.labels.times import read_span

GAP, EXCLUDED, IGNORED = "inter_segment_gap", "excluded_region", "ignore_time_segment_in_scoring"


def read(source: Source) -> dict[str, Labels]:
    turns, unscored = defaultdict(list), defaultdict(list)
    for where, fields in split(source.text):
        if len(fields) < 5:
            raise LabelError(f"{where}: an STM row is: file channel speaker start end text")
        uri, channel, speaker, start, end, *text = fields
        row = Row(*read_span(start, end, where), speaker, channel)
        if speaker.lower() == EXCLUDED or IGNORED in map(str.lower, text):
            unscored[uri].append(row._replace(label="unscored"))
        elif speaker.lower() != GAP:
            turns[uri].append(row)
    return gather(turns, source.task, unscored=unscored)
