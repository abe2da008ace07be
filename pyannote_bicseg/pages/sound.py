"""A page's audio: a link to the file, or a small copy inside the page."""

import base64
import io
import os
from pathlib import Path
from urllib.parse import quote

from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.io.audio import Recording

RATE = 16_000
BIT_RATE = 20_000
MAX_HOURS = 12  # a page of about 160 MB

# Opus's transform coder alone is twice as fast as its speech coder. WebM has a time on every
# packet, so a browser seeks exactly, where in an MP3 it estimates.
_OPUS = {
    "application": "lowdelay",
    "compression_level": "0",
    "frame_duration": "60",
    "vbr": "constrained",
}


def link(audio: Path, page: Path) -> str:
    """The relative address of `audio` from `page`."""
    relative = os.path.relpath(audio, page.absolute().parent).replace(os.sep, "/")
    return quote(os.fsencode(relative))


def require_room(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise SettingError(f"a page can embed at most {MAX_HOURS} h of audio: link to it instead")


def embed(recording: Recording, *, used: float = 0.0) -> str:
    """The recording as a data address, for a page that already holds `used` seconds."""
    import av

    encoded, samples = io.BytesIO(), 0
    with av.open(encoded, "w", format="webm") as container:
        stream = container.add_stream("libopus", rate=RATE, layout="mono", options=_OPUS)
        stream.cctx.bit_rate = BIT_RATE
        for block in recording.blocks(RATE):
            require_room(used + recording.duration)
            if len(block):
                frame = av.AudioFrame.from_ndarray(block.clip(-1, 1)[None], "flt", "mono")
                frame.sample_rate, frame.pts = RATE, samples
                samples += len(block)
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return "data:audio/webm;base64," + base64.b64encode(encoded.getvalue()).decode()
