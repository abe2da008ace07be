"""`stats`: who talks how much, in each recording and in all of them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyannote_bicseg.cli.labels import label_options, say
from pyannote_bicseg.cli.options import READABLE, no_garbage_collection
from pyannote_bicseg.errors import LabelError

if TYPE_CHECKING:
    from pyannote_bicseg.talktime import Talk, TalkTime

# Each figure, with its heading and its format in the table.
COLUMNS = {
    "seconds": ("seconds", ".1f"),
    "share": ("share", ".1%"),
    "turns": ("turns", "d"),
    "mean_turn": ("mean", ".1f"),
    "longest_turn": ("longest", ".1f"),
    "overlap": ("overlap", ".1f"),
    "interruptions": ("interruptions", "d"),
    "interrupted": ("interrupted", "d"),
    "silence": ("silence", ".1f"),
}


@click.command("stats")
@click.argument("labels", type=READABLE)
@click.option(
    "--format",
    "style",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the result.",
)
@click.option(
    "--max-pause",
    type=float,
    metavar="S",
    default=2.0,
    show_default=True,
    help="A turn goes on over a silence of up to this many seconds.",
)
@label_options
@no_garbage_collection()
def command(labels: Path, style: str, max_pause: float, **reading: Any) -> None:
    """Count talk time, turns, overlap, interruptions and silence.

    LABELS is a label file, a folder of them, or - for standard input.
    """
    from pyannote_bicseg.evaluation.markup import render
    from pyannote_bicseg.evaluation.tables import Summary, Table
    from pyannote_bicseg.io.labels.folders import read_folder
    from pyannote_bicseg.io.labels.reading import refuse_unused
    from pyannote_bicseg.talktime import combined, talk_time

    found = read_folder(labels, **reading)
    if not found.recordings:
        raise LabelError(" ".join([f"{labels}: found no labels.", *found.notes[:3]]))
    refuse_unused(found.recordings.values(), **reading)
    talks = {
        uri: talk_time(one.annotation, max_pause=max_pause) for uri, one in found.recordings.items()
    }
    recordings = {uri: _figures(one) for uri, one in talks.items()}
    corpus = _figures(combined(talks.values()))

    summary = Summary(
        ["Times are seconds. Silence goes to whoever ends it. A total counts overlap once."],
        [],
        {"settings": {"max_pause": max_pause}, "recordings": recordings, "corpus": corpus},
    )
    for uri, figures in recordings.items():
        whole = {f"recording_{key}": figures["total"][key] for key in ("overlap", "silence")}
        speakers = figures["speakers"].items() or [("", figures["total"])]
        summary.records += [{"uri": uri, "speaker": name} | row | whole for name, row in speakers]
    shown = [*recordings.items(), *[(f"All {len(talks)} recordings", corpus)] * (len(talks) > 1)]
    header = ["speaker", *(heading for heading, _ in COLUMNS.values())]
    for title, figures in shown:
        rows = [*figures["speakers"].items(), ("TOTAL", figures["total"])]
        cells = [[name, *(format(row[k], COLUMNS[k][1]) for k in COLUMNS)] for name, row in rows]
        summary.tables.append(Table(title, header, cells, has_total=True))
    click.echo(render(summary, style).encode(), nl=False)  # UTF-8 in any locale
    for note in found.notes:
        say(note)


def _figures(found: "TalkTime") -> dict[str, Any]:
    speakers, total = found

    def row(talk: "Talk") -> dict[str, float]:
        share = talk.seconds / total.seconds if total.seconds else 0.0
        return {key: round(share if key == "share" else getattr(talk, key), 6) for key in COLUMNS}

    return {"speakers": {name: row(talk) for name, talk in speakers.items()}, "total": row(total)}
