"""What web servers and S3 need that fsspec's defaults do not give."""

import os
from functools import lru_cache
from typing import Any

SILENCE_SECONDS = 300


def options_for(scheme: str) -> dict[str, Any]:
    if scheme in ("http", "https"):
        from aiohttp import ClientTimeout

        # The default limits a whole download. Only a server that falls silent should end one.
        timeout = ClientTimeout(total=None, sock_connect=30, sock_read=SILENCE_SECONDS)
        return {"client_kwargs": {"timeout": timeout}}
    if scheme in ("s3", "s3a"):
        from fsspec.config import conf

        configured = {"anon", "key", "username", "profile"}.intersection(conf.get("s3", {}))
        settings = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
        return {} if configured or _has_aws_credentials(settings) else {"anon": True}
    return {}


@lru_cache(maxsize=1)
def _has_aws_credentials(settings: frozenset[tuple[str, str]]) -> bool:
    """Asked once for the same `settings`, since a search that finds none takes seconds."""
    from botocore.session import Session

    return Session().get_credentials() is not None
