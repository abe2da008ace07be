"""Read and write label files: RTTM, UEM, TextGrid, ELAN, tables, subtitles and JSON."""

from pyannote_bicseg.io.labels.reading import read_labels
from pyannote_bicseg.io.labels.rows import Labels, Task
from pyannote_bicseg.io.labels.writing import FORMATS, format_labels, write_labels

__all__ = ["FORMATS", "Labels", "Task", "format_labels", "read_labels", "write_labels"]
