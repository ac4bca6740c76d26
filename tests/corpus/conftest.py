import pytest

from kgbuild.corpus.listing import list_files, resolve_corpora
from kgbuild.corpus.reading import read_file
from kgbuild.corpus.settings import ReadSettings


@pytest.fixture
def read_corpus():
    """Every document and skip of a path or URL."""

    def read(location, **settings):
        (corpus,) = resolve_corpora([str(location)])
        files = list_files(corpus, [])
        return [item for file in files for item in read_file(file, ReadSettings(**settings))]

    return read


@pytest.fixture
def read(tmp_path, read_corpus):
    """Save one file, and read it."""

    def save_and_read(name, content, **settings):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(path, **settings)

    return save_and_read
