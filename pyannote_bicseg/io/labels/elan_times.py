"""The times of ELAN's annotations, most of which have none of their own."""

from collections import defaultdict
from xml.etree.ElementTree import Element

import numpy as np

from pyannote_bicseg.io.labels.times import MILLISECOND, read_time

Spans = dict[Element, tuple[float, float]]


def find_spans(document: Element) -> Spans:
    """The start and end of each annotation that can be placed, as ELAN shows it."""
    times = _slot_times(document)
    spans = {
        item: (times[slots[0]], times[slots[1]])
        for item in document.iterfind("TIER/ANNOTATION/ALIGNABLE_ANNOTATION")
        if set(slots := _slots(item)) <= times.keys()
    }
    # A reference has the times of what it refers to, or a share of them if it has siblings.
    children: dict[str | None, dict[Element, list[Element]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for tier in document.iterfind("TIER"):
        for item in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            children[item.get("ANNOTATION_REF")][tier].append(item)
    placed = list(spans)
    for parent in placed:  # the list grows as references are placed
        for siblings in children.pop(parent.get("ANNOTATION_ID"), {}).values():
            edges = _spread(*spans[parent], len(siblings))
            for n, item in enumerate(_in_order(siblings)):
                spans[item] = edges[n], edges[n + 1]
                placed.append(item)
    return spans


def _slots(item: Element) -> tuple[str, str]:
    return item.get("TIME_SLOT_REF1", ""), item.get("TIME_SLOT_REF2", "")


def _spread(start: float, end: float, parts: int) -> list[float]:
    return [start + (end - start) * n / parts for n in range(parts)] + [end]


def _slot_times(document: Element) -> dict[str, float]:
    """Slots with no time are spread evenly between the timed ones of their tier."""
    order = {
        slot.get("TIME_SLOT_ID", ""): slot.get("TIME_VALUE") for slot in document.iter("TIME_SLOT")
    }
    times = {
        slot: read_time(value, "time", f"time slot {slot[:40]!r}", MILLISECOND)
        for slot, value in order.items()
        if value
    }
    if len(times) == len(order) or not times:
        return times
    for tier in _parents_first(document.findall("TIER")):
        following = dict(map(_slots, tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")))
        for first in [slot for slot in following if slot in times]:
            chain = [first, following.pop(first)]
            while chain[-1] not in times and chain[-1] in following:
                chain.append(following.pop(chain[-1]))
            if chain[-1] in times:
                edges = _spread(times[first], times[chain[-1]], len(chain) - 1)
                times.update(zip(chain, edges, strict=True))
    # A slot that no chain reaches still has its place among the others.
    places = {slot: n for n, slot in enumerate(order)}
    known = sorted((places[slot], time) for slot, time in times.items() if slot in places)
    rest = [
        slot for slot, n in places.items() if slot not in times and known[0][0] < n < known[-1][0]
    ]
    guessed = np.interp([places[slot] for slot in rest], *np.transpose(known))
    return times | dict(zip(rest, guessed.tolist(), strict=True))


def _parents_first(tiers: list[Element]) -> list[Element]:
    children = defaultdict(list)
    for tier in tiers:
        children[tier.get("PARENT_REF") or None].append(tier)
    ordered = children.pop(None, [])
    for tier in ordered:
        ordered += children.pop(tier.get("TIER_ID"), [])
    return ordered


def _in_order(siblings: list[Element]) -> list[Element]:
    """Each part of a subdivision names the one before it. Without that, the file's order holds."""
    after = {item.get("PREVIOUS_ANNOTATION"): item for item in siblings}
    chain: list[Element] = []
    while (item := after.pop(chain[-1].get("ANNOTATION_ID") if chain else None, None)) is not None:
        chain.append(item)
    return chain if len(chain) == len(siblings) else siblings
