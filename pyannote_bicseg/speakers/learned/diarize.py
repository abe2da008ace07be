"""The default diarizer, in the six steps of docs/speakers.md."""

from functools import partial

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import AudioSource, FrameGrid
from pyannote_bicseg.features.memo import remembered
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.activity import detect_speech
from pyannote_bicseg.speakers.learned.clustering import overcluster
from pyannote_bicseg.speakers.learned.embeddings import ClusterEmbeddings
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures
from pyannote_bicseg.speakers.learned.merging import merge_into_speakers
from pyannote_bicseg.speakers.learned.model import SpeakerModel
from pyannote_bicseg.speakers.learned.network import VECTOR_SIZE
from pyannote_bicseg.speakers.learned.overlap import further_speakers
from pyannote_bicseg.speakers.learned.resegmentation import (
    ClusterModels,
    label_recording,
    resegment,
)
from pyannote_bicseg.speakers.learned.segmentation import propose_changes
from pyannote_bicseg.speakers.learned.settings import DiarizationSettings, SpeakerSettings
from pyannote_bicseg.speakers.turns import SpeakerActivity, bridged, everywhere, one_hot


def analyse(audio: AudioSource, model: SpeakerModel, settings: SpeakerSettings) -> SpeakerFeatures:
    """1. Listen: the only step that reads the audio, so that tuning need run it only once."""
    mel = model.front_end.mel
    outputs = model.run(audio.channel_blocks(mel.sample_rate))
    speech = detect_speech(outputs.speech, settings.speech_threshold, model.calibration.activity)
    return SpeakerFeatures(outputs, speech, FrameGrid(mel.hop / mel.sample_rate, audio.duration))


def first_clusters(
    features: SpeakerFeatures, model: SpeakerModel, fewest: int
) -> tuple[Ints, ClusterEmbeddings]:
    """More clusters than speakers, as a label for each frame of `features.sample`."""
    speech = features.sample
    # 2. Propose changes.
    edges = propose_changes(speech, fewest)
    # 3. Overcluster.
    clusters = overcluster(speech, edges, fewest)
    # 4. Resegment, and embed a few seconds of each cluster.
    clusters, _ = resegment(speech, clusters, model.calibration.hmm, fewest)
    return clusters, ClusterEmbeddings.of(speech, clusters, partial(model.embed, features.outputs))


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
        return SpeakerActivity.silent(features.speech.size, VECTOR_SIZE, grid)
    # No tuned setting moves the first clusters, so the trials of a tuning share them.
    clusters, embeddings = remembered(first_clusters, features, model, count.fewest)

    # 5. Merge.
    speech, threshold = features.sample, settings.merge_threshold
    merged = merge_into_speakers(speech, clusters, embeddings, calibration, threshold, count)
    speakers = ClusterModels.fit(speech, merged, calibration.hmm)

    # 6. Finish: label all the speech, bridge short pauses, and add those who overlap.
    labels = label_recording(features, speakers)
    if len(np.unique(labels[features.spoken])) < count.fewest:
        labels[features.sampled] = merged
    threshold = settings.overlap_threshold
    further = further_speakers(features, labels, speakers.centroids, calibration, threshold)
    first, *others = (features.in_mel_frames(each) for each in (labels, *further))
    pauses = grid.frames([settings.pause_in_turn, settings.pause_between_turns])
    exclusive = bridged(first, *pauses) if regions is None else everywhere(first)
    active = one_hot(len(speakers), exclusive, *others)
    return SpeakerActivity(active, exclusive, speakers.centroids, grid)
