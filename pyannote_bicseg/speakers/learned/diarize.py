"""The default diarizer, in the six steps of docs/speakers.md."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import AudioSource, FrameGrid
from pyannote_bicseg.features.memo import remembered
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.activity import detect_speech
from pyannote_bicseg.speakers.learned.clustering import overcluster
from pyannote_bicseg.speakers.learned.embeddings import ClusterEmbeddings
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures, SpeechFrames
from pyannote_bicseg.speakers.learned.merging import merge_into_speakers
from pyannote_bicseg.speakers.learned.model import SpeakerModel
from pyannote_bicseg.speakers.learned.network import VECTOR_SIZE
from pyannote_bicseg.speakers.learned.overlap import further_speakers
from pyannote_bicseg.speakers.learned.resegmentation import (
    ClusterModels,
    Decoder,
    decode,
    label_recording,
    resegment,
)
from pyannote_bicseg.speakers.learned.second_opinion import EmbedSamples, embed_clips
from pyannote_bicseg.speakers.learned.segmentation import propose_changes
from pyannote_bicseg.speakers.learned.settings import DiarizationSettings, SpeakerSettings
from pyannote_bicseg.speakers.turns import SpeakerActivity, bridged, everywhere, one_hot

# The user's model is slow. While there are more clusters than it can hear in a few seconds, our
# own embedder makes the merges whose log-odds pass `SURE`, which is 95%.
AFFORDABLE, SURE = 12, 3.0


def analyse(
    audio: AudioSource,
    model: SpeakerModel,
    settings: SpeakerSettings,
    embedding: EmbedSamples | None = None,
) -> SpeakerFeatures:
    """1. Listen: the only step that hears all the audio, so that tuning need run it only once."""
    mel = model.front_end.mel
    outputs = model.run(audio.channel_blocks(mel.sample_rate))
    speech = detect_speech(outputs.speech, settings.speech_threshold, model.calibration.activity)
    grid = FrameGrid(mel.hop / mel.sample_rate, audio.duration)
    second_opinion = None if embedding is None else partial(embed_clips, embedding, audio)
    return SpeakerFeatures(outputs, speech, grid, second_opinion)


def first_clusters(
    features: SpeakerFeatures, model: SpeakerModel, fewest: int, threshold: float = SURE
) -> tuple[Ints, ClusterEmbeddings]:
    """More clusters than speakers, as a label for each frame of `features.sample`."""
    # 2. Propose changes.
    edges = propose_changes(features.sample, fewest)
    return clustered(features.sample, edges, features, model, fewest, threshold)


def clustered(
    speech: SpeechFrames,
    edges: Ints,
    features: SpeakerFeatures,
    model: SpeakerModel,
    fewest: int,
    threshold: float,
    decoder: Decoder = decode,
) -> tuple[Ints, ClusterEmbeddings]:
    """Group the pieces between `edges`. Any merge that is made passes `threshold`."""
    # 3. Overcluster.
    clusters = overcluster(speech, edges, fewest)
    # 4. Resegment, and embed a few seconds of each cluster.
    clusters, _ = resegment(speech, clusters, model.calibration.hmm, fewest, decoder)
    ours, kept = partial(model.embed, features.outputs), SpeakerCount(max(fewest, AFFORDABLE))
    if features.second_opinion and clusters.max() >= kept.fewest:
        embeddings, sure = ClusterEmbeddings.of(speech, clusters, ours), max(threshold, SURE)
        clusters = merge_into_speakers(
            speech, clusters, embeddings, model.calibration, sure, kept, decoder
        )
    embed = (features.second_opinion or ours) if clusters.max() >= fewest else _unheard
    return clusters, ClusterEmbeddings.of(speech, clusters, embed)


def _unheard(clips: Sequence[Ints]) -> Floats:
    """What serves as embeddings where no merge can follow."""
    return np.ones((len(clips), 1))


def find_speakers(
    features: SpeakerFeatures, model: SpeakerModel, settings: SpeakerSettings, count: SpeakerCount
) -> tuple[Ints, ClusterModels]:
    """Who holds each frame, or `NOBODY`, and a model of each of them. There must be some speech."""
    speech, calibration, threshold = features.sample, model.calibration, settings.merge_threshold
    merged: Ints = np.zeros(len(speech), np.int64)
    if count.most > 1:
        # No value that tuning tries moves the first clusters, so its trials share them.
        first = remembered(first_clusters, features, model, count.fewest, max(threshold, SURE))
        # 5. Merge.
        merged = merge_into_speakers(speech, *first, calibration, threshold, count)
    speakers = ClusterModels.fit(speech, merged, calibration.hmm)
    labels = label_recording(features, speakers)
    if len(np.unique(labels[features.spoken])) < count.fewest:
        labels[features.sampled] = merged
    return labels, speakers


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
    labels, speakers = find_speakers(features, model, settings, count)

    # 6. Finish: bridge short pauses, and add those who overlap.
    threshold = settings.overlap_threshold
    further = further_speakers(features, labels, speakers.centroids, calibration, threshold)
    first, *others = (features.in_mel_frames(each) for each in (labels, *further))
    pauses = grid.frames([settings.pause_in_turn, settings.pause_between_turns])
    exclusive = bridged(first, *pauses) if regions is None else everywhere(first)
    active = one_hot(len(speakers), exclusive, *others)
    return SpeakerActivity(active, exclusive, speakers.centroids, grid)
