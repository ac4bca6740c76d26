"""Finds the logins in what the user gave, so that nothing that leaves a call can show them."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.errors.redaction import keep_secret, redacted

_LINK = re.compile(r"::(?=[\w+]+://)")  # between the file systems of an fsspec chain
# A password ends at the last "@", and the scheme may be mistyped or missing.
_LOCATION = re.compile(
    r"(?:[^=:/]+=)*+(?P<scheme>[a-z][\w+.-]+(?::/+|//+))?+"
    r"(?![a-z]:[/\\]|arn:)(?P<login>[^:/\[]*:.+)@",
    re.IGNORECASE | re.DOTALL,
)
_HOST = re.compile(r"(?P<name>\[.*\]|[\w.-]+)(?::\d+)?")
# "bob.smith:123/x@host" can also be a host, a port and a path, as "a.org:80/@bob/post" surely is.
_NAME_AND_DIGITS = re.compile(r"(?!localhost:|[\d.]+:)[\w.-]+:\d+(?!\d)(?!.*/@[\w-]+(?:/|$))")
_BREAK = re.compile(r"[/?#]")


def protect_logins(value: object) -> None:
    """Note the logins in a value of any shape, and refuse one that URL parsers would cut in two."""
    unreadable = [match for text in _texts(value) for match in _note(text)]
    if unreadable:
        raise UsageError(
            f"{unreadable[0]}: this is not a valid URL.\n"
            "In a password, write / as %2F, ? as %3F and # as %23."
        )


@contextmanager
def without_passwords(given: object) -> Iterator[None]:
    """Around a whole call. Libraries quote URLs too, in their exceptions and their logs."""
    make_record = logging.getLogRecordFactory()

    def make_redacted(*arguments: Any, **keywords: Any) -> logging.LogRecord:
        record = make_record(*arguments, **keywords)
        with suppress(TypeError, ValueError):  # a bad format is the handler's to report
            if _reveals(record.getMessage()):
                record.msg, record.args = redacted(record.getMessage()), ()
        if record.exc_info and _chain_reveals(record.exc_info[1]):
            record.exc_info = None
        return record

    logging.setLogRecordFactory(make_redacted)
    try:
        protect_logins(given)
        yield
    except Exception as error:
        if _chain_reveals(error):
            error.__cause__ = error.__context__ = None
        if _chain_reveals(error):
            raise KgbuildError(f"{type(error).__name__}: {error}") from None
        raise
    finally:
        logging.setLogRecordFactory(make_record)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str | os.PathLike):
        yield from _LINK.split(os.fspath(value))
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def _note(location: str) -> Iterator[str]:
    """Yields the location if its password makes it unreadable."""
    if not (match := _LOCATION.match(location)):
        return
    login, scheme = match["login"], (match["scheme"] or "").lower()
    authority = _BREAK.split(login)[0]
    if authority != login and scheme.endswith("://") and not scheme.startswith(("neo4j", "bolt")):
        # Either the "@" is in the path, or a parser takes a piece of the password for the host.
        user, _, address = authority.rpartition("@")
        host = _HOST.fullmatch(address)
        is_host = host and re.search(r"[.\[]|^localhost$", host["name"])
        if is_host and (user or not _NAME_AND_DIGITS.match(location, match.start("login"))):
            if user:
                keep_secret(f"{user}@")
            return
        if host:
            keep_secret(address)
        else:
            yield location
        keep_secret(f"{login.removeprefix(user + '@')}@")  # what `shown` leaves of it
    keep_secret(f"{login}@")
    keep_secret(re.sub("/+", "/", login) + "@")  # as a Path spells it


def _reveals(text: str) -> bool:
    return redacted(text) != text


def _chain_reveals(error: BaseException | None) -> bool:
    seen: list[BaseException] = []
    while error and error not in seen:
        seen.append(error)
        error = error.__cause__ or error.__context__
    return any(_reveals(str(link)) for link in seen)
