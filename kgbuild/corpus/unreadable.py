"""How a reader gives up on content."""

from kgbuild.corpus.settings import ReadSettings
from kgbuild.records.documents import Skipped

OUR_OUTPUT = "written by kgbuild"  # a reason that no summary shows, as nothing is missing


class Unreadable(Exception):
    """The content is at fault, so another try would fail too. It becomes a `Skipped`."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def skip(self, document: str) -> Skipped:
        return Skipped(document, self.reason, self.detail)


def past_limit(settings: ReadSettings, limit: str, reason: str = "too large") -> Unreadable:
    return Unreadable(
        reason, f"It is past {limit} = {getattr(settings, limit):,}. Raise that setting to read it."
    )
