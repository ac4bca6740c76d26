import functools
import http.server
import os
import pickle
import threading
from dataclasses import replace
from pathlib import Path

import fsspec
import pytest

from kgbuild.corpus.listing import Corpus, list_files, resolve_corpora
from kgbuild.corpus.reading import read_file
from kgbuild.corpus.settings import ReadSettings
from kgbuild.errors import UsageError
from kgbuild.records.documents import Document


def save(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("Ada.")


def listed(location, excluded=()):
    (corpus,) = resolve_corpora([str(location)])
    return list(list_files(corpus, [str(path) for path in excluded]))


def test_files_are_sorted_without_hidden_ones_loops_or_outputs(tmp_path):
    root = tmp_path / "c"
    save(root, "b.txt", "a/z.txt", "a.txt", ".git/x.txt", "~$b.docx", "work/s.txt", "g.jsonl")
    save(tmp_path, "other/o.txt")
    (root / "a/loop").symlink_to(root)
    (root / "up").symlink_to(tmp_path)
    (root / "self").symlink_to(root / "self")
    (root / "linked").symlink_to(tmp_path / "other")
    (tmp_path / "other/back").symlink_to(tmp_path / "other")
    (root / "shard.txt").symlink_to(root / "work/s.txt")
    files = listed(root, [root / "work", root / "a/../g.jsonl"])
    assert [file.path for file in files] == ["a.txt", "a/z.txt", "b.txt", "linked/o.txt"]
    assert pickle.loads(pickle.dumps(files)) == files


def test_broken_links_and_pipes_are_named(tmp_path):
    (tmp_path / "gone.txt").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.txt")
    skips = [(skip.document, skip.reason) for skip in listed(tmp_path)]
    assert skips == [("gone.txt", "unreadable"), ("pipe.txt", "unknown type")]


def test_odd_names_are_read(tmp_path, read_corpus):
    root = tmp_path / "year=[2024]*::x"
    save(root, "a::b.txt", "c[1]?.txt", os.fsdecode(b"caf\xe9.txt"))
    expected = ["a::b.txt", "c[1]?.txt", "caf\\xe9.txt"]
    assert read_corpus(root) == [Document(name, "Ada.") for name in expected]


def test_the_stamp_sees_an_edit_that_keeps_size_and_time(tmp_path):
    save(tmp_path, "a.txt")
    before, status = listed(tmp_path), (tmp_path / "a.txt").stat()
    assert listed(tmp_path) == before
    while (tmp_path / "a.txt").stat().st_ctime_ns == status.st_ctime_ns:  # a clock tick
        (tmp_path / "a.txt").write_text("Bob.")
    os.utime(tmp_path / "a.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert listed(tmp_path)[0].stamp != before[0].stamp


def test_corpora_get_distinct_short_names_in_any_order(tmp_path, monkeypatch):
    paths = ["monday/wire.txt", "tuesday/wire.txt", "x/in/news", "y/in/news", "year=2024"]
    save(tmp_path, *paths)
    monkeypatch.chdir(tmp_path)
    corpora = resolve_corpora([*paths, str(tmp_path / paths[0]), f"file://{tmp_path}/{paths[1]}"])
    assert set(corpora) == set(resolve_corpora(paths[::-1]))
    names = [corpus.name for corpus in corpora]
    assert len(set(names)) == len(names) == 5
    assert names[:2] + names[4:] == paths[:2] + paths[4:]
    assert corpora[0].identity == str(tmp_path / paths[0])
    assert [c.identity for c in resolve_corpora(["monday", "wires=monday"])] == ["wires"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "not found"),
        ([""], "not found"),
        (["memory://nowhere"], "not found"),
        (["nosuch://a"], "cannot be opened"),
        (["n=a", "n=b"], "own name"),
        (["m=a", "n=a"], "one name"),
    ],
)
def test_a_wrong_corpus_is_a_usage_error(tmp_path, monkeypatch, arguments, message):
    save(tmp_path, "a", "b")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=message):
        resolve_corpora(arguments)


def test_identity_holds_no_credentials():
    corpus = Corpus("a.txt", "https://ada:s3cret@host.test/a.txt?X-Amz-Signature=s3cret")
    assert corpus.identity == "https://host.test/a.txt"
    assert "s3cret" not in repr(corpus)


def test_a_remote_folder_reads_like_a_local_one(read_corpus):
    memory = fsspec.filesystem("memory")
    names = ["a[1].txt", "d/c.txt", ".hidden/x.txt", "work/x.txt", "work2.txt"]
    memory.pipe({f"/listing/{name}": b"Ada." for name in names})
    try:
        files = listed("memory://listing/", ["memory://listing/work"])
        assert files == listed("memory://listing", ["memory://listing/work/"])
        documents = [item for file in files for item in read_file(file, ReadSettings())]
        assert documents == [Document(name, "Ada.") for name in (*names[:2], names[4])]
        assert read_corpus("memory://listing/d/c.txt") == [Document("c.txt", "Ada.")]
    finally:
        memory.rm("/listing", recursive=True)


class Handler(http.server.SimpleHTTPRequestHandler):
    def copyfile(self, source, target):
        content = source.read()
        target.write(content[: len(content) // 2] if "cut" in self.path else content)


@pytest.fixture
def web():
    handler = functools.partial(Handler, directory=Path(__file__).parent / "office")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("name", ["report.pdf", "report.docx"])
def test_a_web_file_reads_and_a_dropped_connection_is_not_damage(read_corpus, web, name):
    (local,) = read_corpus(Path(__file__).parent / "office" / name)
    served = replace(local, url=f"http://{web}/{name}")
    assert read_corpus(f"http://ada:s3cret@{web}/{name}?token=s3cret") == [served]
    with pytest.raises(OSError, match=name) as failure:
        read_corpus(f"http://ada:s3cret@{web}/{name}?cut")
    assert "s3cret" not in str(failure.value)


def test_a_file_that_vanished_is_a_failure_of_storage(tmp_path):
    save(tmp_path, "a.txt")
    (file,) = listed(tmp_path)
    (tmp_path / "a.txt").unlink()
    with pytest.raises(FileNotFoundError):
        list(read_file(file, ReadSettings()))
