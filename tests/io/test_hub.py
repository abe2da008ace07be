import hashlib
import re
from pathlib import Path

import pytest
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

from pyannote_bicseg.errors import SettingError
from pyannote_bicseg.io.hub import HubFile

MADE_UP = HubFile("someone/models", 40 * "a", "model.onnx", hashlib.sha256(b"weights").hexdigest())
SMALL = HubFile(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "onnx/model_quantized.onnx",
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))


def test_offline_the_message_says_what_to_fetch_and_where_it_is_then_found(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(SettingError, match=r"someone/models/resolve/a{40}/model\.onnx") as raised:
        MADE_UP.fetched()
    place = Path(re.search(r"save it as (.*) or give", str(raised.value))[1])
    place.parent.mkdir(parents=True)
    place.write_bytes(b"weights")
    assert MADE_UP.fetched() == place
    place.write_bytes(b"other weights")
    with pytest.raises(SettingError, match="does not have the SHA-256"):
        MADE_UP.fetched()


def test_a_file_is_downloaded_once(tmp_path, monkeypatch):
    try:
        get_hf_file_metadata(hf_hub_url(SMALL.repository, SMALL.name))
    except Exception as error:
        pytest.skip(f"the hub is out of reach: {error}")
    path = SMALL.fetched()
    assert path.is_relative_to(tmp_path)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert SMALL.fetched() == path
