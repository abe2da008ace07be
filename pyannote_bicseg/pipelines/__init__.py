"""The four pipelines, which adapt `speakers` and `phones` to pyannote and hold no algorithm."""
