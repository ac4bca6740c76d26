import os
from pathlib import Path

import pytest

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
pytest_plugins = ["tests.neo4j_server"]


@pytest.fixture(scope="session")
def data():
    if "KGBUILD_DATA" not in os.environ:
        pytest.skip("KGBUILD_DATA does not name the folder of public data sets")
    return Path(os.environ["KGBUILD_DATA"])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs every outside part, so there a skip is a failure, unless it is for a GPU."""
    report = yield
    if report.skipped and os.environ.get("CI") and "CUDA" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr[2]}"
    return report
