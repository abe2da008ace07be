"""A file on the Hugging Face hub, pinned by revision and checksum."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from pyannote_bicseg.errors import SettingError


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class HubFile(NamedTuple):
    repository: str
    revision: str  # a commit's hash, so that the hub is not asked about a file in the cache
    name: str
    sha256: str

    def fetched(self) -> Path:
        """Its path in the hub client's cache, which downloads it once, with a progress bar."""
        from huggingface_hub import constants, hf_hub_download, hf_hub_url

        try:
            path = Path(hf_hub_download(self.repository, self.name, revision=self.revision))
        except Exception as error:  # the client has errors of its own, of httpx's and of Xet's
            address = hf_hub_url(self.repository, self.name, revision=self.revision)
            folder = f"models--{self.repository.replace('/', '--')}"
            place = Path(constants.HF_HUB_CACHE, folder, "snapshots", self.revision, self.name)
            raise SettingError(
                f"cannot download {address} ({type(error).__name__}): fetch it another way, and "
                f"save it as {place} or give its path"
            ) from error
        if sha256(path) != self.sha256:
            raise SettingError(
                f"{path.resolve()} does not have the SHA-256 {self.sha256}: delete it and run again"
            )
        return path
