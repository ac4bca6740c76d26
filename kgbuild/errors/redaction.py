"""Keeps the passwords and signatures in locations out of all that kgbuild shows."""

import re
from typing import Any

# In Azure's URLs, what precedes the "@" is a container.
_LOGIN = re.compile(r"(?<!abfs)(?<!abfss)://[^/?\s]*@")
_SIGNED_QUERY = re.compile(r"\?(?=\S*(?:sig|token|key|secret|pass|auth|credential)\w*=)\S*", re.I)

_secrets: frozenset[str] = frozenset()


def printable(name: str) -> str:
    """A file's name with any byte that is not UTF-8 spelled out, as in `caf\\xe9.txt`."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def shown(text: str) -> str:
    """A location, or a message that quotes one, without logins and signatures.

    Work folders know a corpus by this, so its result for a working URL must never change.
    """
    return printable(_without_logins(text) if "://" in text else text)


def keep_secret(secret: str) -> None:
    """For a login that no pattern could pick out of a message, such as one with a space."""
    global _secrets
    _secrets |= {secret, repr(secret)[1:-1], repr(f'{secret}"')[1:-2]}  # with ' escaped or not


def redacted(text: str) -> str:
    """Every error, log line and summary passes through here."""
    for secret in sorted(_secrets, key=len, reverse=True):
        if secret.endswith("@"):
            text = text.replace(secret, "***@")
        else:  # a piece of a password that was taken for a host
            text = re.sub(rf"(?<=host ){re.escape(secret)}\b", "***", text, flags=re.I)
    return _without_logins(text) if ":/" in text else text  # a Path keeps one slash of the two


def redacted_values(value: Any) -> Any:
    """For what is about to be written as JSON, whose escapes would disguise a secret."""
    if isinstance(value, dict):
        return {key: redacted_values(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(redacted_values, value))
    return redacted(value) if isinstance(value, str) else value


def _without_logins(text: str) -> str:
    return _SIGNED_QUERY.sub("", _LOGIN.sub("://", text))
