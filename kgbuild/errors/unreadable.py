"""How a reader gives up on content."""


class Unreadable(Exception):
    """The content is at fault, so another try would fail too. `detail` says how to go on."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail


def past_limit(setting: str, value: int, reason: str = "too large") -> Unreadable:
    return Unreadable(reason, f"It is past {setting} = {value:,}. Raise that setting to read it.")
