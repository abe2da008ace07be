"""The default diarizer, in the six steps of docs/speakers.md."""

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import AudioSource, FrameGrid
from pyannote_bicseg.features.memo import remembered
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.activity import detect_overlap, detect_speech, second_speakers
from pyannote_bicseg.speakers.learned.clustering import overcluster
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures
from pyannote_bicseg.speakers.learned.merging import merge_into_speakers
from pyannote_bicseg.speakers.learned.model import SpeakerModel
from pyannote_bicseg.speakers.learned.network import DIMENSIONS, SUBFRAMES
from pyannote_bicseg.speakers.learned.resegmentation import (
    ClusterModels,
    label_recording,
    resegment,
)
from pyannote_bicseg.speakers.learned.segmentation import propose_changes
from pyannote_bicseg.speakers.learned.settings import DiarizationSettings, SpeakerSettings
from pyannote_bicseg.speakers.turns import NOBODY, SpeakerActivity, bridged, everywhere, one_hot


def analyse(audio: AudioSource, model: SpeakerModel, settings: SpeakerSettings) -> SpeakerFeatures:
    """1. Listen: the only step that reads the audio, so that tuning need run it only once."""
    mel = model.front_end.mel
    outputs = model.run(audio.channel_blocks(mel.sample_rate))
    speech = detect_speech(outputs.speech, settings.speech_threshold, model.calibration.activity)
    return SpeakerFeatures(outputs, speech, FrameGrid(mel.hop / mel.sample_rate, audio.duration))


def diarize(
    features: SpeakerFeatures,
    model: SpeakerModel,
    settings: DiarizationSettings,
    count: SpeakerCount,
    regions: Floats | None = None,
) -> SpeakerActivity:
    """Who speaks in each mel frame. Given the user's speech `regions`, all of them is covered."""
    features, calibration, grid = features.within(regions), model.calibration, features.grid
    if not len(features.spoken):
        return SpeakerActivity.silent(features.speech.size, DIMENSIONS, grid)
    speech = features.sample

    def first_clusters() -> Ints:
        # 2. Propose changes.
        edges = propose_changes(speech, count.fewest)
        # 3. Overcluster.
        clusters = overcluster(speech, edges, count.fewest)
        # 4. Resegment.
        return resegment(speech, clusters, calibration.hmm, count.fewest)

    # No tuned setting has moved anything yet, so the trials of a tuning share these.
    clusters = remembered(features, (model, count.fewest), first_clusters)

    # 5. Merge.
    merged = merge_into_speakers(speech, clusters, calibration, settings.merge_threshold, count)
    speakers = ClusterModels.fit(speech, merged, calibration.hmm)

    # 6. Finish: label all the speech, bridge short pauses, and add a second speaker in overlap.
    labels = label_recording(features, speakers)
    if len(np.unique(labels[features.spoken])) < count.fewest:
        labels[features.sampled] = merged
    first = np.where(features.speech, labels[:, None], NOBODY).ravel()
    pauses = grid.frames([settings.pause_in_turn, settings.pause_between_turns])
    exclusive = bridged(first, *pauses) if regions is None else everywhere(first)
    log_odds = features.outputs.overlap
    overlap = detect_overlap(log_odds, settings.overlap_threshold, calibration.activity)
    second = second_speakers(first, overlap.repeat(SUBFRAMES))
    active = one_hot(len(speakers), exclusive, second)
    return SpeakerActivity(active, exclusive, speakers.centroids, grid)
