"""Where NIST's md-eval and dscore differ from pyannote.metrics.

Both count a speaker who overlaps themself once, and map speakers before collars are left out.
md-eval scores each channel of the reference apart. dscore lays all channels on one, crops and
joins the turns before it runs md-eval, and has a JER of its own.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from pyannote.core import Annotation, Timeline
from scipy.optimize import linear_sum_assignment

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.io.labels.rows import Labels, channel_of, extent_of
from pyannote_bicseg.metrics.turns import Turns, scored_regions

FRAME = 0.01  # seconds: dscore counts JER in frames

Sides = tuple[Turns, Turns, Turns]  # the reference, the hypothesis and the scored regions


def by_channel(labels: Annotation | None) -> dict[str, Annotation]:
    """md-eval takes channels A and a for one."""
    records: dict[str, list[object]] = {}
    for record in labels.itertracks(yield_label=True) if labels else ():
        records.setdefault(channel_of(record[1]).lower(), []).append(record)
    return {channel: Annotation.from_records(iter(own)) for channel, own in records.items()}


def md_eval_regions(
    reference: Labels, hypothesis: Labels, uem: Annotation | Timeline | None
) -> tuple[dict[str, Timeline], list[str]]:
    """What md-eval scores on each channel of the reference, and notes on the channels that differ.

    A Timeline serves all channels. With no UEM, a channel is scored over the reference's extent.
    """
    given = by_channel(uem) if isinstance(uem, Annotation) else {}
    unscored, regions = by_channel(reference.unscored), {}
    for channel, turns in by_channel(reference.annotation).items():
        own = given[channel].get_timeline() if channel in given else Timeline([extent_of(turns)])
        own = uem if isinstance(uem, Timeline) else own
        regions[channel] = replace(reference, unscored=unscored.get(channel)).within(own)
    lists = {
        "the reference has no speech on these channels, which are not scored": [
            channel
            for channel in dict.fromkeys(_channels(hypothesis.annotation))
            if channel not in regions
        ],
        "the UEM lacks these channels, which are scored over the reference's extent": [
            channel for channel in regions if given and channel not in given
        ],
    }
    return regions, [f"{cause}: {', '.join(names)}" for cause, names in lists.items() if names]


def md_eval_sides(
    reference: Annotation, hypothesis: Annotation, regions: Mapping[str, Timeline]
) -> list[Sides]:
    """The sides of each channel. A speaker has one number on all of them."""
    sides = [(Turns.of(labels), _channels(labels)) for labels in (reference, hypothesis)]
    return [
        (_only(*sides[0], channel), _only(*sides[1], channel), scored_regions(uem))
        for channel, uem in regions.items()
    ]


def _channels(labels: Annotation) -> list[str]:
    return [channel_of(track[1]).lower() for track in labels.itertracks()]


def _only(turns: Turns, channels: list[str], channel: str) -> Turns:
    own = np.array([one == channel for one in channels], bool)
    return Turns(turns.starts[own], turns.ends[own], turns.labels[own], turns.names)


def dscore_sides(sides: Sides) -> list[Sides]:
    """What dscore hands to md-eval, which passes over a recording with no reference speech."""
    reference, hypothesis, regions = map(_in_milliseconds, _prepared(sides))
    return [(reference, hypothesis, regions)] * bool(len(reference))


def _prepared(sides: Sides) -> Sides:
    def prepare(turns: Turns) -> Turns:
        # dscore adds an RTTM's start and duration in floating point. The last bit of the sum
        # decides whether turns that touch are joined, and in which frame a turn ends.
        ends = turns.starts + np.round(turns.ends - turns.starts, 7)
        return replace(turns, ends=ends).cropped(sides[2]).merged(gap=0)

    return prepare(sides[0]), prepare(sides[1]), sides[2]


def _in_milliseconds(turns: Turns) -> Turns:
    starts = np.round(turns.starts, 3)
    return replace(turns, starts=starts, ends=starts + np.round(turns.ends - turns.starts, 3))


def dscore_jaccard(sides: Sides) -> dict[str, float]:
    """The components of dscore's JER, whose mapping minimizes JER itself and knows no collar."""
    reference, hypothesis, regions = _prepared(sides)
    last = int(regions.ends.max(initial=0) / FRAME)
    reference, hypothesis = (_in_frames(turns, last) for turns in (reference, hypothesis))
    shared = np.zeros((len(reference.names), len(hypothesis.names)))
    here, there, starts, ends = reference.overlaps(hypothesis)
    np.add.at(shared, (reference.labels[here], hypothesis.labels[there]), ends - starts)
    rows, columns = (
        np.bincount(turns.labels, turns.ends - turns.starts, len(turns.names))
        for turns in (reference, hypothesis)
    )
    jaccard = shared / np.maximum(rows[:, None] + columns - shared, 1)
    speakers = len(np.unique(reference.labels))
    matched = float(jaccard[linear_sum_assignment(jaccard, maximize=True)].sum())
    return {"speakers": speakers, "errors": speakers - matched, "turns found": len(hypothesis)}


def jaccard_error_rate(sums: Mapping[str, float]) -> float:
    """The mean over reference speakers. With none, any speech found is all wrong."""
    return sums["errors"] / sums["speakers"] if sums["speakers"] else float(sums["turns found"] > 0)


def _in_frames(turns: Turns, last: int) -> Turns:
    def first_frame_from(times: Floats) -> Floats:
        frames: Floats = np.ceil(times / FRAME)
        frames -= FRAME * (frames - 1) >= times
        frames += FRAME * frames < times
        return np.minimum(frames, last)

    starts, ends = first_frame_from(turns.starts), first_frame_from(turns.ends)
    return replace(turns, starts=starts, ends=ends).merged()
