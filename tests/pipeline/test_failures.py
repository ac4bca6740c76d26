"""A failure never replaces a good graph."""

import errno
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest

import kgbuild
from kgbuild.extract.detect import Detector
from kgbuild.models.backends.onnx import CpuBackend
from tests.corpora import KGBUILD, life, write_corpus


def run(**settings):
    return kgbuild.run("corpus", "out.jsonl", **{"batch_chars": 100} | settings)


@pytest.fixture
def good_graph():
    write_corpus({"a.txt": life(0), "b.txt": life(1), "sub/c.txt": life(2)})
    run()
    return Path("out.jsonl").read_bytes()


@pytest.mark.parametrize(
    "texts", [{"a.txt": "", "b.txt": " \n"}, {"a.jsonl": '{"text": null}\n'}, {"a.txt": ""}]
)
def test_a_corpus_with_no_text_fails(good_graph, texts):
    with pytest.raises(kgbuild.KgbuildError, match="Nothing in blank") as failure:
        kgbuild.run(write_corpus(texts, "blank"), "out.jsonl")
    assert (failure.value.exit_code, Path("out.jsonl").read_bytes()) == (1, good_graph)


def run_without_roots_rights():
    """Root reads whatever the mode says, until it gives up that right."""
    humble = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    arguments = [*humble, *KGBUILD, "run", "corpus", "--out", "out.jsonl"]
    return subprocess.run(arguments, capture_output=True, text=True)


def test_what_is_unreadable_now_stays_in_the_graph_until_it_is_deleted(good_graph):
    for path in ("corpus/b.txt", "corpus/sub"):
        Path(path).chmod(0)
    for _ in range(2):
        done = run_without_roots_rights()
        assert done.returncode == 0 and "2 files of corpus cannot be read now" in done.stderr
        assert Path("out.jsonl").read_bytes() == good_graph
    Path("corpus/sub").chmod(0o700)
    Path("corpus/b.txt").unlink()
    summary = run()
    assert (summary.documents, summary.extracted, summary.warnings) == (2, 0, [])


def test_a_link_to_a_disk_that_is_gone_stays_in_the_graph(good_graph):
    Path("corpus/sub").rename("disk")
    Path("corpus/sub").symlink_to("../disk")
    run()
    Path("disk").rename("unmounted")
    assert run().documents == 3 and Path("out.jsonl").read_bytes() == good_graph


def failing(monkeypatch, owner, name, fails):
    works = getattr(owner, name)

    def broken(self, *arguments):
        if fails(self, *arguments):
            raise RuntimeError("CUDA error: unspecified launch failure")
        return works(self, *arguments)

    monkeypatch.setattr(owner, name, broken)


@pytest.mark.parametrize(
    ("owner", "name", "fails"),
    [
        (CpuBackend, "_run", lambda backend, item: len(item.slots) > 0),
        (Detector, "__call__", lambda *_: True),
        (Detector, "__call__", lambda _, some: any("London" not in a.text for a in some)),
    ],
    ids=["the network", "every text", "every real text"],
)
def test_a_broken_worker_is_not_blamed_on_the_documents(
    good_graph, monkeypatch, owner, name, fails
):
    write_corpus({f"new/{number}.txt": life(number) for number in range(10, 30)})
    with monkeypatch.context() as patch, pytest.raises(kgbuild.KgbuildError, match="CUDA error"):
        failing(patch, owner, name, fails)
        run()
    assert Path("out.jsonl").read_bytes() == good_graph
    assert run().documents == 23


def test_a_disk_that_fills_up_in_the_merge_gets_a_plain_message(good_graph):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    arguments = [*KGBUILD, "run", "corpus", "--out", "out.jsonl"]
    done = subprocess.run(arguments, capture_output=True, text=True, preexec_fn=small_disk)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "the disk is full" in done.stderr and os.strerror(errno.EFBIG) not in done.stderr
    assert Path("out.jsonl").read_bytes() == good_graph and run().extracted == 0
