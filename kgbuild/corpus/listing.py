"""From the command line's corpora to their files, without opening any."""

import errno
import hashlib
import os
import re
import stat
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.errors.redaction import printable, shown
from kgbuild.io.outputs import SHARDS_FOLDER, is_our_folder
from kgbuild.io.storage import (
    below,
    filesystem,
    is_remote,
    is_web,
    local_path,
    resolved,
    storage_errors,
)
from kgbuild.records.documents import Skipped

_NAMED = re.compile(r"(\w[\w .-]*)=(.+)", re.S)
# What Windows, macOS and Spark leave beside people's files.
_LITTER = frozenset({"thumbs.db", "desktop.ini", "__macosx", "_success"})
_VERSION_KEYS = "etag generation md5hash blob_id digest lastmodified last-modified mtime created"


@dataclass(frozen=True, slots=True)
class Corpus:
    """`url` may hold credentials: show `name` or `identity` instead."""

    name: str
    url: str = field(repr=False)
    named: bool = False  # the user chose the name

    @property
    def identity(self) -> str:
        return self.name if self.named else shown(self.url)


@dataclass(frozen=True, slots=True)
class File:
    """`stamp` changes whenever the file does. `url` is only for opening it."""

    path: str
    url: str = field(repr=False)
    size: int
    stamp: str
    found_in: str = ""  # the name of its folder's corpus; empty for a file that the user named


def resolve_corpora(arguments: Sequence[str]) -> list[Corpus]:
    """One corpus for each distinct `PATH`, `URL` or `NAME=PATH`, each under its own name."""
    urls: dict[str, str] = {}
    chosen: dict[str, str] = {}
    for argument in arguments:
        named = None if os.path.lexists(argument) else _NAMED.fullmatch(argument)
        url = _existing(named[2] if named else argument)
        url = urls.setdefault(shown(url), url)
        if named and chosen.setdefault(url, named[1]) != named[1]:
            raise UsageError(
                f"{shown(url)} is named both {chosen[url]} and {named[1]}. Give it one name."
            )
    for name, count in Counter(chosen.values()).items():
        if count > 1:
            raise UsageError(f"{count} corpora are named {name}. Give each its own name.")
    names = {url: chosen.get(url) or _tail(url, 1) for url in urls.values()}
    for longer in (lambda url: _tail(url, 2), _hashed_name):
        counts = Counter(names.values())
        names |= {url: longer(url) for url in names if counts[names[url]] > 1} | chosen
    return [Corpus(name, url, url in chosen) for url, name in names.items()]


def list_files(corpus: Corpus, excluded: Collection[str] = ()) -> Iterator[File | Skipped]:
    """A corpus's files, sorted by path, less hidden ones and what is at or under `excluded`."""
    left_out = {_resolved(location) for location in excluded}
    if corpus.url in left_out:
        return
    if is_remote(corpus.url):
        yield from _remote_files(corpus.url, corpus.name, left_out)
    else:
        yield from _local_files(Path(corpus.url), corpus.name, left_out)


def is_hidden(path: str) -> bool:
    return any(
        part.startswith((".", "~$")) and part not in (".", "..") or part.lower() in _LITTER
        for part in path.split("/")
    )


def _resolved(location: str) -> str:
    return resolved(location) if is_remote(location) else str(local_path(location))


def _existing(location: str) -> str:
    url = _resolved(location) if location else ""
    try:
        if is_remote(url):
            with storage_errors(url):
                system, path = filesystem(url)
                system.info(path)
        else:
            os.stat(url)  # noqa: PTH116 (Path takes "" for the current folder)
    except (FileNotFoundError, NotADirectoryError):
        raise UsageError(
            f"The corpus {shown(location)!r} was not found. Give a file, a folder or a URL."
        ) from None
    except OSError as error:
        hint = " S3 needs kgbuild[s3] and AWS credentials." if url.startswith("s3") else ""
        raise UsageError(f"The corpus cannot be opened: {error}.{hint}") from None
    return url


def _tail(url: str, parts: int) -> str:
    path = shown(url).rpartition("://")[2]
    path = unquote(path.partition("?")[0]) if is_web(url) else path.replace(os.sep, "/")
    return "/".join(path.strip("/").split("/")[-parts:]) or "corpus"


def _hashed_name(url: str) -> str:
    return f"{_tail(url, 1)}-{hashlib.sha256(shown(url).encode()).hexdigest()[:8]}"


def _local_files(root: Path, source: str, left_out: set[str]) -> Iterator[File | Skipped]:
    entered: set[Path] = set()
    pending = [(root, "")]
    while pending:
        location, path = pending.pop()
        name = printable(path or root.name)
        try:
            status = location.stat()
            linked = location.is_symlink()
            real = location.resolve() if linked else location
            if str(real) in left_out or linked and _under(real, left_out) > _under(root, left_out):
                continue
            if stat.S_ISREG(status.st_mode):
                stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
                yield File(name, str(real), status.st_size, stamp, source if path else "")
            elif not stat.S_ISDIR(status.st_mode):
                yield Skipped(name, "unknown type", "It is a pipe or a device. Save it as a file.")
            elif path and (SHARDS_FOLDER.search(path) or is_our_folder(real)):
                continue
            elif real not in entered and not (linked and _leads_back(real, location, root)):
                entered.add(real)
                with os.scandir(real) as entries:
                    names = sorted((e for e in entries if not is_hidden(e.name)), key=_order)
                prefix = f"{path}/" if path else ""
                pending += [(real / entry.name, prefix + entry.name) for entry in reversed(names)]
        except OSError as error:
            if not path:
                raise KgbuildError(f"{shown(str(root))}: {error.strerror}.") from None
            if error.errno != errno.ELOOP:
                yield Skipped(name, "unreadable", f"{error.strerror}. Check its link and rights.")


def _order(entry: os.DirEntry[str]) -> str:
    """With a folder's slash, a walk gives the same order as sorting whole paths."""
    return printable(entry.name) + "/" * os.path.isdir(entry)  # noqa: PTH112 (never raises)


def _under(path: Path, folders: set[str]) -> bool:
    return any(str(parent) in folders for parent in path.parents)


def _leads_back(target: Path, link: Path, root: Path) -> bool:
    """Whether a link to a folder is a loop, or a second way to what is listed anyway."""
    if target.is_relative_to(root):
        return not is_hidden(target.relative_to(root).as_posix())
    return link.is_relative_to(target) or root.is_relative_to(target)


def _remote_files(url: str, source: str, left_out: set[str]) -> Iterator[File]:
    try:
        with storage_errors(url):
            system, root = filesystem(url)
            info = system.info(root)
            found = system.find(root, detail=True) if info["type"] == "directory" else None
    except OSError as error:
        raise KgbuildError(f"The corpus cannot be listed: {error}.") from None
    if found is None:
        yield _remote_file(_tail(url, 1), url, info)
        return
    inside = tuple(f"{other}/" for other in left_out if not url.startswith(f"{other}/"))
    for name, info in sorted(found.items()):
        path = name.lstrip("/").removeprefix(root.strip("/")).lstrip("/")
        child = below(url, path)
        is_folder = not path or path.endswith("/")  # S3's consoles make empty objects for these
        ours = f"{child}/".startswith(inside) or SHARDS_FOLDER.search(path)
        if not (is_folder or is_hidden(path) or ours):
            yield replace(_remote_file(printable(path), child, info), found_in=source)


def _remote_file(path: str, url: str, info: Mapping[str, Any]) -> File:
    known = {key.lower(): value for key, value in info.items()}
    version = next((known[key] for key in _VERSION_KEYS.split() if known.get(key)), None)
    size = info.get("size") or 0
    # Where storage tells no version, the file must count as changed every time.
    return File(path, url, size, f"{size}:{version or os.urandom(8).hex()}")
