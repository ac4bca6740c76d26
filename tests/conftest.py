import logging
import os
from pathlib import Path

import pytest

import kgbuild
from tests import tiny

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # no test looks for a cloud's credentials
os.environ.setdefault("OMP_NUM_THREADS", "1")  # tiny networks only wait for a second thread
pytest.register_assert_rewrite("tests.corpora")
pytest_plugins = ["tests.neo4j_server", "tests.s3_server"]


@pytest.fixture(scope="session")
def data():
    if "KGBUILD_DATA" not in os.environ:
        pytest.skip("KGBUILD_DATA does not name the folder of public data sets")
    return Path(os.environ["KGBUILD_DATA"])


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and both test processes must find the same names."""
    return argname if isinstance(val, bytes) else None


HEAVY_FIXTURES = {"neo4j_database", "s3", "browser", "cluster", "tiny_encoder"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that needs a server, a browser or torch shows that by a fixture, or is marked."""
    for item in items:
        if HEAVY_FIXTURES.isdisjoint(item.fixturenames) and not item.get_closest_marker("heavy"):
            item.add_marker("quick")
    # Files with servers start first, so that the other process has work while they wait.
    heavy = {item.path for item in items if not item.get_closest_marker("quick")}
    items.sort(key=lambda item: item.path not in heavy)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs every outside part, so there a skip is a failure, unless it is for a GPU."""
    report = yield
    if report.skipped and os.environ.get("CI") and "CUDA" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return tiny.write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory, tiny_encoder):
    """Knows that drugs treat or cause symptoms."""
    from kgbuild.train.job import train
    from kgbuild.train.settings import TrainSettings

    return train(TrainSettings(**tiny.toy_settings(tmp_path_factory.mktemp("toy"), tiny_encoder)))


@pytest.fixture(scope="session")
def extractor():
    return kgbuild.load()


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """No test leaves a work folder in the checkout."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _own_log(monkeypatch):
    """The command line's handler would outlive the stream that a test captures."""
    monkeypatch.setattr(logging.getLogger("kgbuild"), "handlers", [])
