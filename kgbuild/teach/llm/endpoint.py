"""An OpenAI-compatible chat endpoint. Its key is never shown or stored."""

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.errors.redaction import shown
from kgbuild.teach.terminal import harmless

KEY_VARIABLES = ("KGBUILD_LLM_KEY", "OPENAI_API_KEY")
_BACK_OFF = 1.0  # seconds; it doubles with each try, unless the server says how long to wait
_BUSY = (408, 409, 429, 500, 502, 503, 504, 529)
_REFUSED = (400, 413, 422)  # may be about one passage: its length, or a content filter
_TIMEOUTS = 30, 600  # seconds to connect, and to wait for a model on a slow machine
_PLACEHOLDER = 8  # characters; a key such as "none" may be a word of the passage too
_AGAIN = "The answers so far are saved: run the same command again to go on."


class Unusable(Exception):
    """One reply is no answer. Others may be."""


class Endpoint:
    def __init__(self, url: str, model: str) -> None:
        self.url, self.model = _completions(url), model
        self.tokens = 0  # that the endpoint says it was sent and gave back
        self._key = next(filter(None, (os.environ.get(v, "").strip() for v in KEY_VARIABLES)), "")
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(
                f"The key in {' or '.join(KEY_VARIABLES)} has a line break or a character that is "
                "not ASCII.\nSet it again."
            )
        self._options: dict[str, Any] = {"temperature": 0, "max_completion_tokens": 8192}
        retry = Retry(
            total=6,
            connect=3,
            status_forcelist=_BUSY,
            allowed_methods=None,
            backoff_factor=_BACK_OFF,
            backoff_jitter=_BACK_OFF,
            raise_on_status=False,
        )
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))
        self._session.auth = self._sign if self._key else None

    def reply(self, request: Mapping[str, Any]) -> str:
        options = dict(self._options)
        response = self._post({"model": self.model, **request, **options})
        said = harmless(" ".join(self._without_key(response.text).split())[:300])
        status = f"HTTP {response.status_code}: {said}"
        if response.status_code in _REFUSED:
            if unwanted := [name for name in options if name in said]:  # as reasoning models do
                self._options = {k: v for k, v in options.items() if k not in unwanted}
                return self.reply(request)
            raise Unusable(status)
        if response.status_code != 200:
            raise KgbuildError(f"{shown(self.url)}: {status}\n{self._advice(response)}")
        try:
            body = response.json()
            self.tokens += int((body.get("usage") or {}).get("total_tokens") or 0)
            choice = body["choices"][0]
            if choice.get("finish_reason") == "length":
                raise Unusable("the answer was cut off at the model's limit of tokens")
            content = choice["message"]["content"].strip()
            return self._without_key(content) if len(self._key) > _PLACEHOLDER else content
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Unusable(f"the reply holds no answer ({said})") from None

    def _post(self, body: Mapping[str, Any]) -> requests.Response:
        try:  # a redirect would send the text to a place that the user did not name
            return self._session.post(self.url, json=body, timeout=_TIMEOUTS, allow_redirects=False)
        except requests.exceptions.ChunkedEncodingError:
            raise Unusable("the reply broke off") from None
        except requests.RequestException as error:
            cause = getattr(error.args[0], "reason", None) if error.args else None
            raise KgbuildError(
                f"{shown(self.url)}: no reply ({self._without_key(str(cause or error))}).\n"
                f"Check --llm, and that the server is running. {_AGAIN}"
            ) from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _without_key(self, text: str) -> str:
        """Servers quote a key that they refuse."""
        return text.replace(self._key, "***") if self._key else text

    def _advice(self, response: requests.Response) -> str:
        if response.status_code in (401, 403):
            problem = "The endpoint refused the key." if self._key else "No key was sent."
            return f"{problem} Set {' or '.join(KEY_VARIABLES)} to its key."
        if response.is_redirect:
            return "Redirects are not followed. Give --llm the address that it leads to."
        if response.status_code in _BUSY:
            return f"It is still busy or out of quota, after several tries. {_AGAIN}"
        return "Check --llm-model, and --llm, which usually ends in /v1."


def _completions(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise UsageError(
            f"--llm {shown(url)}: this is not an http or https address.\n"
            "Give one such as https://api.openai.com/v1 or http://localhost:8080/v1."
        )
    base = (
        parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
    )
    return parts._replace(path=f"{base}/chat/completions").geturl()
