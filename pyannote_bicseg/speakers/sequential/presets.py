"""The paper's own values, with our additions off. docs/sequential.md marks those that it lacks."""

from typing import Any

FEATURES: dict[str, Any] = {
    "sample_rate": 44100,
    "frame_length": 512 / 44100,
    "frame_step": 256 / 44100,
    "bands": 26,
    "cepstra": 12,
    "liftered": True,
    "skip_pauses": False,
}
TEMPLATES = FEATURES | {"penalty": 2.0, "review_reach": 0.0, "review_penalty": 0.0}
GLR = FEATURES | {"threshold": 2.4}
BIC = FEATURES | {"penalty": 3.0}
CLUSTERING = FEATURES | {
    "relative": False,
    "threshold": -41.3,
    "iterations": 10,
    "relevance": 1.0,
    "shortest_founder": 0.0,
    "merge_threshold": -1000.0,
}
DIARIZATION = TEMPLATES | CLUSTERING
