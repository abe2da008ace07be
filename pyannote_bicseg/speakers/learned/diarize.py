"""The default diarizer, in the six steps of docs/speakers.md."""

from dataclasses import replace
from functools import partial

import numpy as np

from pyannote_bicseg.arrays import Floats, Ints
from pyannote_bicseg.features.frames import AudioSource, FrameGrid
from pyannote_bicseg.features.levels import ChannelMeter
from pyannote_bicseg.features.memo import remembered
from pyannote_bicseg.models.vectors import unit
from pyannote_bicseg.speakers.count import SpeakerCount
from pyannote_bicseg.speakers.learned.activity import detect_speech
from pyannote_bicseg.speakers.learned.channels import (
    have_own_channels,
    on_own_channels,
    talking_channels,
)
from pyannote_bicseg.speakers.learned.clustering import overcluster
from pyannote_bicseg.speakers.learned.embeddings import ClusterEmbeddings
from pyannote_bicseg.speakers.learned.features import SpeakerFeatures, SpeechFrames
from pyannote_bicseg.speakers.learned.merging import (
    OBVIOUS,
    SHORTEST_DIALOGUE,
    merge_into_speakers,
    merge_obvious,
)
from pyannote_bicseg.speakers.learned.model import SpeakerModel
from pyannote_bicseg.speakers.learned.naming import Voices, named
from pyannote_bicseg.speakers.learned.network import VECTOR_SIZE
from pyannote_bicseg.speakers.learned.overlap import further_speakers
from pyannote_bicseg.speakers.learned.resegmentation import (
    ClusterModels,
    Decoder,
    decode,
    label_recording,
    resegment,
)
from pyannote_bicseg.speakers.learned.second_opinion import EmbedSamples, embed_clips, within_budget
from pyannote_bicseg.speakers.learned.segmentation import propose_changes
from pyannote_bicseg.speakers.learned.settings import DiarizationSettings, SpeakerSettings
from pyannote_bicseg.speakers.turns import SpeakerActivity

HEARD_FOR_A_NAME = 375  # frames (30 s). Another sitting asks for more evidence than a merge


def analyse(
    audio: AudioSource,
    model: SpeakerModel,
    settings: SpeakerSettings,
    embedding: EmbedSamples | None = None,
) -> SpeakerFeatures:
    """1. Listen: the only step that hears all the audio, so that tuning need run it only once."""
    mel = model.front_end.mel
    meter = ChannelMeter(mel.hop)
    outputs = model.run(meter.tapped(audio.channel_blocks(mel.sample_rate)))
    speech = detect_speech(outputs.speech, settings.speech_threshold, model.calibration.activity)
    grid = FrameGrid(mel.hop / mel.sample_rate, audio.duration)
    second_opinion = None if embedding is None else partial(embed_clips, embedding, audio)
    return SpeakerFeatures(outputs, speech, grid, second_opinion, meter.powers(speech.size))


def first_clusters(
    features: SpeakerFeatures, model: SpeakerModel, fewest: int, threshold: float = OBVIOUS
) -> tuple[Ints, ClusterEmbeddings]:
    """More clusters than speakers, as a label for each frame of `features.sample`."""
    # 2. Propose changes.
    edges = propose_changes(features.sample.with_positions(), fewest)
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
    clusters = overcluster(speech.with_positions(), edges, fewest)
    # 4. Resegment, make the obvious merges, and embed a few seconds of each cluster.
    clusters, _ = resegment(speech, clusters, model.calibration.first_hmm, fewest, decoder)
    clusters = merge_obvious(speech, clusters, model.calibration, threshold, fewest)
    if clusters.max() < fewest:
        return clusters, ClusterEmbeddings.unheard(clusters.max() + 1)
    embed = features.embedder(model)
    if features.second_opinion is not None:
        embed = partial(within_budget, embed)
    return clusters, ClusterEmbeddings.of(speech, clusters, embed)


def find_speakers(
    features: SpeakerFeatures,
    model: SpeakerModel,
    settings: SpeakerSettings,
    count: SpeakerCount,
    voices: Voices | None = None,
) -> tuple[Ints, ClusterModels]:
    """Who holds each frame, or `NOBODY`, and a model of each of them. There must be some speech."""
    features = features.in_one_noise
    speech, calibration, threshold = features.sample, model.calibration, settings.merge_threshold
    merged: Ints = np.zeros(len(speech), np.int64)
    is_telling = len(speech) >= SHORTEST_DIALOGUE or speech.positions.size or count.fewest > 1
    if count.most > 1 and is_telling:
        # No value that tuning tries moves the first clusters, so its trials share them.
        first = remembered(first_clusters, features, model, count.fewest, max(threshold, OBVIOUS))
        # 5. Merge.
        merged = merge_into_speakers(speech, *first, calibration, threshold, count, voices=voices)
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
    voices: Voices | None = None,
) -> SpeakerActivity:
    """Who speaks in each mel frame. Given the user's speech `regions`, all of them is covered."""
    features, calibration, grid = features.within(regions), model.calibration, features.grid
    if not len(features.spoken):
        return SpeakerActivity.silent(features.speech.size, VECTOR_SIZE, grid)
    labels, speakers = find_speakers(features, model, settings, count, voices)

    # 6. Finish: bridge short pauses, and add those who overlap.
    threshold = settings.overlap_threshold
    further = further_speakers(features, labels, speakers.centroids, calibration, threshold)
    first, *others = (features.in_mel_frames(each) for each in (labels, *further))
    pauses = settings.pause_in_turn, settings.pause_between_turns
    if speakers.places and have_own_channels(speakers.places, labels):
        first, *others = on_own_channels(features, speakers.places, first, others)
        pauses = settings.pause_in_turn, 0  # the channels show how long an answer took
    filled = pauses if regions is None else None
    found = SpeakerActivity.of(first, others, speakers.centroids, grid, filled)
    return _with_names(found, features, model, settings, voices)


def diarize_per_channel(
    features: SpeakerFeatures,
    model: SpeakerModel,
    settings: DiarizationSettings,
    regions: Floats | None = None,
    voices: Voices | None = None,
) -> SpeakerActivity:
    """Speaker n is whoever talks on channel n. Channels that never differ are one."""
    features, channels = features.within(regions), np.arange(features.powers.shape[1])
    if not len(channels) or not len(features.spoken):
        return diarize(features, model, settings, SpeakerCount(1, 1), regions, voices)
    first, *others = talking_channels(features, channels)
    members = features.in_frames(first)[features.sampled] == channels[:, None]
    centroids = unit(members @ features.outputs.vectors(features.sampled))
    pauses = (settings.pause_in_turn, 0) if regions is None else None
    found = SpeakerActivity.of(first, others, centroids, features.grid, pauses)
    return _with_names(found, features, model, settings, voices)


def speaker_embeddings(
    found: SpeakerActivity, features: SpeakerFeatures, model: SpeakerModel
) -> tuple[Ints, Floats]:
    """The speakers who hold any of the sampled frames, and what the embedder makes of each."""
    holders = features.in_frames(found.exclusive)[features.sampled]
    present, labels = np.unique(holders, return_inverse=True)
    embed = features.embedder(model)
    return present, ClusterEmbeddings.of(features.sample, labels, embed, HEARD_FOR_A_NAME).sums


def _with_names(
    found: SpeakerActivity,
    features: SpeakerFeatures,
    model: SpeakerModel,
    settings: DiarizationSettings,
    voices: Voices | None,
) -> SpeakerActivity:
    if voices is None:
        return found
    present, embeddings = speaker_embeddings(found, features, model)
    names = named(embeddings, voices, settings.name_threshold)
    return replace(found, names={int(present[row]): name for row, name in names.items()})
