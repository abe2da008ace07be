"""The speaker paper's own figures: ΔBIC curves, timing errors and threshold curves."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from pyannote.core import Annotation, Timeline

from pyannote_bicseg.arrays import Floats
from pyannote_bicseg.errors import BicsegError
from pyannote_bicseg.metrics.boundaries import DEFAULT_TOLERANCE, changes
from pyannote_bicseg.metrics.turns import Turns
from pyannote_bicseg.plots.style import BLUE, COLOURS, GREEN, GREY, ORANGE, panels
from pyannote_bicseg.speakers.sequential.templates import Trial
from pyannote_bicseg.speakers.sequential.threshold import ErrorCurves

FARTHEST_ERROR = 2.5  # seconds; a detection farther from any change is no mistimed one


def plot_search(
    trials: Sequence[Trial], *, near: float = 0.0, reference: Annotation | None = None
) -> Figure:
    """The sequential search's three steps, for the crossing closest to the time `near`.

    Example:
        trials = SpeakerChangeDetection(method="sequential").trials("talk.flac")
        plot_search(trials, near=6).savefig("search.png")
    """
    crossed = {trial.crossing: trial for trial in trials if trial.crossing is not None}
    if not crossed:
        raise BicsegError("the search found no crossing to draw")
    crossing = min(crossed, key=lambda time: abs(time - near))
    trial = crossed[crossing]
    verdict = "passes" if trial.accepted else "fails"
    title = f"The crossing at {crossing:.2f} s {verdict} verification"
    figure, (panel,) = panels(3.5, title=title, xlabel="middle of the sliding window, in seconds")
    panel.axhline(0, color=GREY, linewidth=0.8)
    panel.plot(trial.times, trial.curve_a, color=BLUE, label="against template A")
    panel.plot(trial.times, trial.curve_b, color=ORANGE, label="against template B")
    before = trial.times <= crossing
    signs = f"verification: the signs sum to {np.sign(trial.curve_b[before]).sum():+.0f}"
    panel.fill_between(
        trial.times[before], trial.curve_b[before], color=ORANGE, alpha=0.2, label=signs
    )
    panel.plot(trial.rough or crossing, 0, "o", color=BLUE, label="rough point")
    panel.axvline(crossing, color="black", label="crossing")
    panel.set(ylabel="ΔBIC", xlim=(trial.times[0], trial.times[-1]))
    if reference is not None:
        true = changes(Turns.of(reference))
        true = true[(true[:, 0] <= trial.times[-1]) & (true[:, 1] >= trial.times[0])]
        for i, (first, last) in enumerate(true):
            panel.axvspan(first, last, color=GREEN, alpha=0.4, lw=3, label="" if i else "reference")
    figure.legend(loc="outside right center", frameon=False)
    return figure


def timing_errors(reference: Annotation, found: Annotation | Timeline | Sequence[float]) -> Floats:
    """The seconds by which each change that was `found` is late for the nearest true one.

    Example:
        errors = timing_errors(reference, SpeakerChangeDetection()("talk.flac"))
    """
    labelled = isinstance(found, Annotation | Timeline)
    times = changes(Turns.of(found)).mean(axis=1) if labelled else np.asarray(found, np.float64)
    first, last = changes(Turns.of(reference)).T
    after = first.searchsorted(times)
    late = np.maximum(times - np.r_[-np.inf, last][after], 0)
    early = times - np.r_[first, np.inf][after]
    return np.asarray(np.where(late <= -early, late, early))


def plot_timing(errors: Mapping[str, ArrayLike]) -> Figure:
    """A histogram for each named set of `timing_errors`, over the band that counts as a hit.

    Example:
        plot_timing({"ours": timing_errors(reference, found)}).savefig("timing.png")
    """
    figure, (panel,) = panels(3, title="Timing errors", xlabel="seconds late", width=8)
    tolerance = DEFAULT_TOLERANCE["changes"]
    panel.axvspan(-tolerance, tolerance, color=GREY, alpha=0.15, linewidth=0)
    bins = np.linspace(-FARTHEST_ERROR, FARTHEST_ERROR, 26)
    for i, (name, values) in enumerate(errors.items()):
        counts, _ = np.histogram(values, bins)
        label = f"{name} ({np.size(values) - counts.sum()} farther off)"
        panel.stairs(
            counts, bins, fill=True, alpha=0.55, color=COLOURS[i % len(COLOURS)], label=label
        )
    panel.set_ylabel("changes")
    panel.locator_params(axis="y", integer=True)
    for text in panel.legend(frameon=False, loc="upper left", fontsize="small").get_texts():
        text.set_parse_math(False)
    return figure


def plot_thresholds(curves: ErrorCurves) -> Figure:
    """The false-merge and false-split rates against the clustering threshold.

    Example:
        curves = SpeakerClustering(method="sequential").threshold_curves(labelled_files("corpus"))
        plot_thresholds(curves).savefig("thresholds.png")
    """
    title = f"The curves cross at {curves.crossing:.2f}"
    figure, (panel,) = panels(3, title=title, xlabel="threshold", width=8)
    panel.step(
        curves.thresholds, 100 * curves.false_merges, BLUE, where="post", label="false merges"
    )
    panel.step(
        curves.thresholds, 100 * curves.false_splits, ORANGE, where="post", label="false splits"
    )
    panel.axvline(curves.crossing, color=GREY, linestyle=":")
    panel.set_ylabel("% of segments")
    panel.legend(frameon=False, loc="upper center")
    return figure
