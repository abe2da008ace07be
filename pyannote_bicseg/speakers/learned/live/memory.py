"""What a stream remembers of each speaker: some pieces of their speech, old and new."""

from dataclasses import replace

import numpy as np

from pyannote_bicseg.arrays import Bools, Floats, Ints
from pyannote_bicseg.models.vectors import piece_sums, unit
from pyannote_bicseg.speakers.learned.embeddings import MOST_HEARD, ClusterEmbeddings
from pyannote_bicseg.speakers.learned.features import SpeechFrames, scattered
from pyannote_bicseg.speakers.learned.model import ROW, FrameOutputs, Rows, SpeakerModel
from pyannote_bicseg.speakers.learned.network import SUBFRAMES
from pyannote_bicseg.speakers.learned.repeats import repeats
from pyannote_bicseg.speakers.learned.segmentation import SPACING, WINDOW, propose_changes
from pyannote_bicseg.speakers.turns import NOBODY

# In frames of 80 ms.
MOST_EACH, MOST_IN_ALL = 400, 3600  # 32 s of a speaker; they bound time and memory
OPEN = WINDOW + SPACING  # a cut nearer the end than this may still move
LONGEST_PIECE = 32
SHORTEST_EMBEDDED = 6


class Memory:
    """Frames of speech in time order, cut into pieces, with a cluster for each frame."""

    speech: SpeechFrames  # from the first `rewrite` on

    def __init__(self, model: SpeakerModel) -> None:
        self.model = model
        self.rows = np.empty(0, ROW)
        self.labels: Ints = np.empty(0, np.int64)
        self.given: Ints = np.empty(0, np.int64)  # the identity that each frame was given out as
        self._cuts = np.empty(0, bool)  # the frames at which a change was proposed
        self._embeddings: dict[tuple[int, int], Floats] = {}  # by a piece's first and last frame

    def __len__(self) -> int:
        return len(self.labels)

    def rewrite(self, since: int, speech: SpeechFrames, rows: Rows, labels: Ints) -> None:
        """Replace what was heard from a frame on."""
        earlier = self.speech if len(self) else speech[:0]
        kept = int(earlier.frames.searchsorted(since))
        columns = zip(vars(earlier[:kept]).values(), vars(speech).values(), strict=True)
        self.speech = SpeechFrames(*map(np.concatenate, columns))
        self.rows = np.concatenate([self.rows[:kept], rows])
        self.labels = np.concatenate([self.labels[:kept], labels])
        # At a short latency, some of these frames have been given out already.
        before = dict(zip(earlier.frames[kept:].tolist(), self.given[kept:].tolist(), strict=True))
        given = [before.get(frame, NOBODY) for frame in speech.frames.tolist()]
        self.given = np.concatenate([self.given[:kept], given])
        settled = max(kept - OPEN, 0)
        cuts = np.concatenate([self._cuts[:settled], np.zeros(len(self) - settled, bool)])
        first = max(settled - OPEN, 0)
        proposed = first + propose_changes(self.speech[first:], 1)[:-1]
        cuts[proposed[proposed >= settled]] = True
        cuts[np.flatnonzero(cuts)[-1] :: LONGEST_PIECE] = True
        self._cuts = cuts

    def note_given(self, first: int, identities: Ints) -> None:
        """Keep who was said to hold each mel frame, from the `first` on."""
        if len(self):
            middles = self.speech.frames * SUBFRAMES + SUBFRAMES // 2 - first
            among = slice(*middles.searchsorted([0, len(identities)]))
            self.given[among] = identities[middles[among]]

    def pieces(self, labels: Ints | None = None) -> tuple[Ints, Ints]:
        """The start and the size of each piece."""
        changes = np.diff(self.labels if labels is None else labels, prepend=-1) != 0
        starts = np.flatnonzero(self._cuts | changes)
        return starts, np.diff(starts, append=len(self))

    def forget(self, recent: int) -> None:
        """Thin out those who have said much, sparing the last `recent` frames."""
        counts = np.bincount(self.labels, minlength=1)
        allowed = min(MOST_EACH, MOST_IN_ALL // len(counts))
        if counts.max() <= 1.25 * allowed + recent:
            return
        starts, sizes = self.pieces()
        frames, kept = self.speech.frames[starts], starts + sizes > len(self) - recent
        # An even sample of all that they said, with long pieces first and nothing twice.
        best_first = np.argsort(scattered(frames) + (sizes < SHORTEST_EMBEDDED))
        is_copy = repeats(self.rows["log_mel"], np.arange(len(self)))[starts + sizes // 2]
        best_first = best_first[~is_copy[best_first]]
        for cluster in range(len(counts)):
            own = best_first[self.labels[starts[best_first]] == cluster]
            kept[own[np.cumsum(sizes[own]) - sizes[own] < allowed]] = True
        self._keep(np.repeat(kept, sizes), starts)

    def _keep(self, kept: Bools, starts: Ints) -> None:
        self._cuts[starts] = True
        after_pause = self.speech.after_pause | np.append(False, ~kept[:-1])
        self.speech = replace(self.speech, after_pause=after_pause)[kept]
        self.rows, self.labels, self._cuts = self.rows[kept], self.labels[kept], self._cuts[kept]
        self.given = self.given[kept]

    def embeddings(self, labels: Ints) -> ClusterEmbeddings:
        """Each cluster's embedding is the sum of its pieces', which are each heard only once."""
        starts, sizes = self.pieces(labels)
        ends = self.speech.frames[[starts, starts + sizes - 1]].tolist()
        keys, owners = list(zip(*ends, strict=True)), labels[starts]
        known = np.array([key in self._embeddings for key in keys])
        chosen, best_first = known.copy(), np.lexsort([-sizes, ~known])
        for cluster in range(owners.max() + 1):
            own = best_first[owners[best_first] == cluster]
            wanted = np.cumsum(sizes[own]) - sizes[own] < MOST_HEARD
            chosen[own[wanted & (sizes[own] >= min(SHORTEST_EMBEDDED, sizes[own].max()))]] = True
        self._embeddings = {k: self._embeddings[k] for k in keys if k in self._embeddings}
        if len(new := np.flatnonzero(chosen & ~known)):
            clips = [np.arange(starts[i], starts[i] + sizes[i]) for i in new]
            vectors = self.model.embed(FrameOutputs.of(self.rows), clips)
            self._embeddings |= zip((keys[i] for i in new), vectors, strict=True)
        vectors = np.array([self._embeddings[keys[i]] for i in np.flatnonzero(chosen)])
        voices = unit(piece_sums(self.speech.vectors, starts)[chosen])
        return ClusterEmbeddings.of_pieces(vectors, voices, sizes[chosen], owners[chosen])
