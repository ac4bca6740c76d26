"""The failures that users can act on. Each message says where, what, and how to go on."""


class KgbuildError(Exception):
    """The job failed."""

    exit_code = 1


class UsageError(KgbuildError):
    """The call was wrong, and no work was started."""

    exit_code = 2
