"""However a text is saved, a run gives the same facts."""

import gzip
from collections import defaultdict
from pathlib import Path

import kgbuild
from tests.corpora import read_facts
from tests.corpus.test_formats import SAVED, binary, zipped


def test_every_format_and_encoding_gives_the_same_facts():
    files = {name: binary(name) for name in ("report.pdf", "report.docx", "report.parquet")}
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        files |= {f"{encoding}-{name}": text.encode(encoding) for name, text in SAVED.items()}
    files |= {
        "a.txt.gz": gzip.compress(files["utf-8-a.txt"]),
        "a.ZIP": zipped({"b.pdf": files["report.pdf"]}),
    }
    for name, content in files.items():
        Path(name).write_bytes(content)
    summary = kgbuild.run(list(files), "out.jsonl", max_evidence=0, strict=True)

    by_file, pages = defaultdict(set), {}
    for fact in read_facts():
        for evidence in fact["evidence"]:
            by_file[evidence["source"]].add(
                (fact["subject"]["label"], fact["object"]["label"], evidence["text"])
            )
            if fact["object"]["label"] == "São Paulo":
                pages[evidence["source"]] = evidence.get("page")
    assert summary.documents == len(files)
    assert ("Zoë Müller", "São Paulo", "Zoë Müller was born in São Paulo.") in by_file["report.pdf"]
    # These two give a title beside the text. The model reads it too, which can add a fact.
    titled = [name for name in files if name.endswith((".MD", ".Html"))]
    plain = by_file["utf-8-a.txt"]
    for name in files:
        alike = by_file[f"utf-8-a{Path(name).suffix}"] if name in titled else plain
        assert by_file[name] == alike >= plain
    assert not [
        fact for facts in by_file.values() for fact in facts if fact[:2] == ("Lyon", "Sweden")
    ]
    assert (pages["report.pdf"], pages["report.docx"]) == (1, None)
