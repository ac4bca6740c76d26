"""A Ray of one run's own, which keeps to this machine and leaves nothing behind."""

import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import ray
from ray._private import ray_constants
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from kgbuild.models.backends import usable_cores

_HOME = "USERPROFILE" if os.name == "nt" else "HOME"
_LONGEST_TEMP = 24  # a socket's path has at most 103 bytes, and Ray's part of it is long
# Ray reads these at import, which the caller may have done. The first lets it leave loopback.
# The second, under `uv run`, copies the current folder and installs every package again.
_SWITCHED_OFF = ("ENABLE_RAY_CLUSTER", "RAY_ENABLE_UV_RUN_RUNTIME_ENV")


@contextmanager
def local_ray() -> Iterator[None]:
    with ExitStack() as stack:
        # Ray opens its own folder to every user, and spills texts there. The one around it is shut.
        folder = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="kg", dir=_temp(), ignore_cleanup_errors=True)
        )
        # Ray's head asks the clouds' metadata addresses where it runs, even with usage reports off,
        # unless its home holds a cluster config.
        Path(folder, "ray_bootstrap_config.yaml").write_text("{}")
        for_workers = {_HOME: str(Path.home())}
        for_ray = {
            _HOME: folder,
            "PYTHONUSERBASE": site.getuserbase(),  # where `pip install --user` put Ray
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps to loopback, on Linux too
            "RAY_USAGE_STATS_ENABLED": "0",
        }
        for name in _SWITCHED_OFF:
            stack.callback(setattr, ray_constants, name, getattr(ray_constants, name))
            setattr(ray_constants, name, False)
        # A process keeps the first token that it meets, which would not suit the next Ray.
        forget_token = AuthenticationTokenLoader.instance().reset_cache
        stack.callback(forget_token)
        stack.callback(ray.shutdown, wait_for_processes=True)
        with environment(for_ray):
            forget_token()
            ray.init(
                "local",
                num_cpus=usable_cores(),
                include_dashboard=False,
                logging_level=logging.ERROR,
                log_to_driver=False,
                runtime_env={"env_vars": for_workers},
                _temp_dir=str(Path(folder, "r")),
            )
        yield


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Sets these for the block, and then undoes every change, Ray's own too."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def _temp() -> str:
    usual = tempfile.gettempdir()
    fits = os.name == "nt" or len(os.fsencode(usual)) <= _LONGEST_TEMP
    return os.environ.get("RAY_TMPDIR") or (usual if fits else "/tmp")
