"""Fill a template of `assets/` and save it as one file. Whatever is filled in stays text."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from pyannote_bicseg.io.labels.rows import printable
from pyannote_bicseg.io.paths import write_atomically

SUFFIXES = ".html", ".htm"

_SIGNATURE = b'<meta name="generator" content="pyannote-bicseg">'


def write_page(path: Path, template: str, **parts: Any) -> None:
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    def asset(name: str) -> str:
        return (files(__package__) / "assets" / name).read_text(encoding="utf-8")

    templates = Environment(
        loader=FunctionLoader(asset),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    write_atomically(path, printable(templates.get_template(template).render(parts)))


def is_free(path: Path) -> bool:
    """Whether a page may be written there unasked: over nothing, or over a page of ours."""
    if not path.is_file():
        return True
    with path.open("rb") as file:
        head = file.read(1000)
    return not head or _SIGNATURE in head
