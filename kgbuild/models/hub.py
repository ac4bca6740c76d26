"""Hugging Face ids: `owner/name`, or `owner/name@revision` for a branch, tag or commit."""

import re
from pathlib import Path

_ID = re.compile(r"([\w-][\w.-]*/[\w.-]+)(?:@([\w./-]+))?")


def is_id(name: str) -> bool:
    """A path that exists wins. `./owner/name` is never an id."""
    return bool(_ID.fullmatch(name)) and not Path(name).exists()


def split_revision(name: str) -> tuple[str, str | None]:
    found = _ID.fullmatch(name) if is_id(name) else None
    return (found[1], found[2]) if found else (name, None)


def has_file(name: str, file: str) -> bool:
    if not is_id(name):
        return False
    import huggingface_hub

    repository, revision = split_revision(name)
    try:
        huggingface_hub.hf_hub_download(repository, file, revision=revision)
    except Exception:  # the hub client's errors share no base class
        return False
    return True


def download(name: str, needed: str) -> Path:
    """The repository's folder. Without the `needed` file, it fails before the rest is fetched."""
    import huggingface_hub

    repository, revision = split_revision(name)
    huggingface_hub.hf_hub_download(repository, needed, revision=revision)
    return Path(huggingface_hub.snapshot_download(repository, revision=revision))
