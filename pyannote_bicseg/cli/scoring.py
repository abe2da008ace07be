"""The options that `score` and `compare` share, and how both print."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pyannote_bicseg.cli.labels import label_options, say
from pyannote_bicseg.cli.options import EXISTING, READABLE, refuse, together
from pyannote_bicseg.errors import BicsegError, SettingError

if TYPE_CHECKING:
    from pyannote_bicseg.evaluation import Report
    from pyannote_bicseg.evaluation.columns import Column
    from pyannote_bicseg.evaluation.tables import Summary

convention_options = together(
    click.option(
        "--collar",
        default=0.0,
        metavar="S",
        help="Seconds that DER leaves out around each reference edge, in total width: 0.5 is "
        "md-eval's -c 0.25.  [default: 0]",
    ),
    click.option("--skip-overlap", is_flag=True, help="Leave overlapped speech out of DER."),
    click.option(
        "--map-first",
        is_flag=True,
        help="Map speakers before leaving anything out, as md-eval does.",
    ),
    click.option(
        "--like",
        type=click.Choice(["md-eval", "dscore"], case_sensitive=False),
        help="Give this program's figures. --collar stays a total width.  "
        "[default: those of pyannote.metrics]",
    ),
    click.option(
        "--tolerance",
        type=float,
        metavar="S",
        help="Seconds that a boundary may be off.  [default: 0.6, for phones 0.02]",
    ),
    click.option("--lenient", is_flag=True, help="Let one boundary match several."),
    click.option("--average", is_flag=True, help="Total as the mean over recordings, not pooled."),
    click.option(
        "--unit",
        type=click.Choice(["segment", "duration"]),
        default="segment",
        show_default=True,
        help="What ACP, ASP and K count.",
    ),
    click.option("--uem", type=READABLE, help="A UEM file or folder: the regions to score."),
)
scoring_options = together(
    click.option(
        "--task",
        type=click.Choice(["diarization", "changes", "phones"]),
        default="diarization",
        show_default=True,
        help="What the labels are scored as.",
    ),
    convention_options,
    label_options,
    click.option(
        "--hypothesis-tier",
        metavar="NAME",
        multiple=True,
        help="The hypotheses' tier, if it differs.",
    ),
    click.option("--database", type=EXISTING, help="The database.yml of a protocol."),
    click.option("--audio", type=EXISTING, help="The recordings.  [default: beside the reference]"),
    click.option(
        "--group-by",
        metavar="HOW",
        help="Also total by: folder, sex (TIMIT's names), what a regular expression captures in "
        "each recording's name, or a file of two columns.",
    ),
    click.option(
        "--columns", "figures", metavar="A,B", help="Show only these figures, such as DER,JER."
    ),
    click.option(
        "--format",
        "style",
        type=click.Choice(["table", "json", "csv", "markdown", "latex"], case_sensitive=False),
        default="table",
        show_default=True,
        help="How to print the result.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Short for --format json."),
    click.option(
        "--html",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Also write a page with each recording's timelines.",
    ),
    click.option("--embed-audio", is_flag=True, help="Put the audio inside the page."),
)


class Scoring:
    """The values of `scoring_options`, sorted into the corpus, the conventions and the output."""

    def __init__(
        self, reference: str, options: dict[str, Any], columns_of: "Callable[..., list[Column]]"
    ) -> None:
        from pyannote_bicseg.evaluation import Conventions, Corpus, columns
        from pyannote_bicseg.evaluation.measures import load_plugins
        from pyannote_bicseg.pages.document import SUFFIXES, is_free

        self.chosen: list[Column] = []
        if (typed := options.pop("figures")) is not None:
            plugins = load_plugins(Conventions(task=options["task"]))
            self.chosen = columns.choose(typed, columns_of(options["task"], list(plugins)))
        self.group_by: str | None = options.pop("group_by")
        style = options.pop("style")
        self._style = "json" if options.pop("as_json") else style
        if self._style != style:
            refuse(["style"], "--json already names the format")
        self._html, self._embed_audio = options.pop("html"), options.pop("embed_audio")
        if self._embed_audio and not self._html:
            raise SettingError("--embed-audio needs --html FILE")
        if self._html and self._html.suffix.lower() not in SUFFIXES:
            # A forgotten value would make the next argument, a label file, the page.
            raise SettingError(f"--html takes a name that ends in .html, not {self._html}")
        if self._html and not is_free(self._html):
            raise BicsegError(f"{self._html} is not a page that we wrote: choose another name")
        source = {key: options.pop(key) for key in ("tier", "columns", "uem", "database", "audio")}
        self.corpus: Corpus = Corpus(reference, task=options["task"], **source)
        self.options = options

    def show(self, summary: "Summary", reports: Mapping[str, "Report"]) -> None:
        from pyannote_bicseg.evaluation import markup
        from pyannote_bicseg.io.labels.reading import refuse_unused

        hypotheses = [one for report in reports.values() for one in report.pairing.hypotheses]
        refuse_unused(hypotheses, tier=self.options["hypothesis_tier"])
        everything = [*self.corpus.labels.recordings.values(), *hypotheses]
        refuse_unused(everything, tier=self.corpus.tier, columns=self.corpus.columns)
        click.echo(markup.render(summary, self._style).encode(), nl=False)  # UTF-8 in any locale
        if self._style in ("json", "csv"):  # these go to programs, so people are told apart
            for note in summary.notes:
                say(markup.one_line(note))
        if self._html:
            from pyannote_bicseg.pages.report import write_report

            for note in write_report(self._html, summary, reports, embed_audio=self._embed_audio):
                say(markup.one_line(note))
