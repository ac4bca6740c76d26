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
