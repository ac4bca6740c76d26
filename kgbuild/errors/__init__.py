"""The failures that users can act on. Each message says where, what, and how to go on."""

from kgbuild.errors.redaction import redacted


class KgbuildError(Exception):
    """The job failed."""

    exit_code = 1

    def __init__(self, message: str = "") -> None:
        super().__init__(redacted(message))


class UsageError(KgbuildError):
    """The call was wrong, and no work was started."""

    exit_code = 2


class Unreadable(Exception):
    """The content is at fault, so another try would fail too. `detail` says how to go on."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail


def past_limit(setting: str, value: int, reason: str = "too large") -> Unreadable:
    return Unreadable(reason, f"It is past {setting} = {value:,}. Raise that setting to read it.")
