import gzip

import pytest

from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex


@pytest.fixture
def index_of(tmp_path):
    """Index files given as name, content, name, content..."""

    def build(*files):
        paths = [tmp_path / name for name in files[::2]]
        for path, content in zip(paths, files[1::2], strict=True):
            content = content.encode() if isinstance(content, str) else content
            path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
        sources = [str(path) for path in paths]
        return KnowledgeIndex(build_index(sources, tmp_path / "cache", "https://kg.test/"))

    return build
