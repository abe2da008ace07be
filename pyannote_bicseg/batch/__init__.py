"""Run a pipeline on any number of recordings: in parallel, resumably, and losing nothing."""

from pyannote_bicseg.batch.jobs import Outcome
from pyannote_bicseg.batch.runner import run_corpus
from pyannote_bicseg.batch.splitting import split_corpus

__all__ = ["Outcome", "run_corpus", "split_corpus"]
