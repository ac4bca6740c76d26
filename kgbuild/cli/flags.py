"""What the commands share."""

from typing import Any

from click import option


def switch(name: str, help: str) -> Any:
    """A flag that can override the config file either way, and is None when not given."""
    return option(f"--{name}/--no-{name}", default=None, help=help)
