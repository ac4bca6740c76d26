"""How many texts each library reads rightly, in one call, when nothing declares their encoding.

    pip install charset-normalizer chardet chardetng-py faust-cchardet
    python -m benchmarks.encodings [CORPUS...]

Each sentence is tried alone, and inside 5 kB of plain English. The documents of any corpus
are tried too, as Windows-1252.
"""

import sys
from collections.abc import Callable, Iterator

from kgbuild.corpus.listing import File, list_files, resolve_corpora
from kgbuild.corpus.reading import read_file
from kgbuild.corpus.settings import ReadSettings
from kgbuild.io import charsets
from kgbuild.records.documents import Document

WESTERN = """São Paulo
Zoë Müller was born in Besançon.
The deal was worth £40 million.
The firm’s chief said “no” – twice.
José Núñez works for Telefónica in Málaga.
Søren Åberg moved from Malmö to Tromsø.
François Lefèvre paid €5 for a café crème.
Björk Guðmundsdóttir lives in Reykjavík.
Copyright © 2019 Nestlé S.A.
It was 25 °C, and ½ of the § 12 staff left…
João Gonçalves nasceu em Belém e não voltou.
Die Bürgermeisterin eröffnete die größte Straße."""
CENTRAL = """Lech Wałęsa was born in Popowo.
Antonín Dvořák was born in Nelahozeves.
The firm has offices in Łódź and Gdańsk.
Pál Erdős taught in Győr.
Miloš Forman was born in Čáslav.
Novak Đoković played in Niš.
Wisława Szymborska urodziła się w Kórniku i mieszkała w Krakowie.
Předseda vlády navštívil včera několik měst."""
CYRILLIC = """Москва
Лев Толстой родился в Ясной Поляне.
Gazprom (Газпром) is based in Saint Petersburg.
Тарас Шевченко народився в селі Моринці."""
OTHERS = {
    "cp1253": "Ο Νίκος Καζαντζάκης γεννήθηκε στο Ηράκλειο.",
    "cp1254": "Barış Manço İstanbul’da doğdu ve orada yaşadı.",
    "cp932": "夏目漱石は東京で生まれました。",
    "gbk": "鲁迅出生于浙江绍兴，是中国的作家。",
    "cp949": "세종대왕은 한글을 만들었습니다.",
}
SYMBOLS = """→ ★★★☆☆ ✓ ✗ ≤ ≥ ± ∞
┌──┬──┐ │ a │ b │ └──┴──┘
Great 🎉🎉 👍🏽
É
™ © ® ¼ µ
∀x ∈ ℝ: x² ≥ 0"""
FILLER = "The committee met on Monday and approved the accounts of the previous year.\n" * 33

Case = tuple[bytes, str]  # what is saved, and the text that it must give


def saved(sentences: str, encoding: str) -> Iterator[Case]:
    for sentence in sentences.splitlines():
        for text in (sentence, f"{FILLER}{sentence}\n{FILLER}"):
            yield text.encode(encoding), text


def kinds() -> dict[str, list[Case]]:
    unicode = "\n".join([WESTERN, CENTRAL, CYRILLIC, SYMBOLS])
    return {
        "UTF-8": list(saved(unicode, "utf-8")),
        "UTF-8, one stray byte": [
            (data + b" \x92 end", f"{text} \ufffd end") for data, text in saved(unicode, "utf-8")
        ],
        "UTF-16": list(saved(WESTERN, "utf-16")),
        "cp1252": list(saved(WESTERN, "cp1252")),
        "cp1250": list(saved(CENTRAL, "cp1250")),
        "cp1251": list(saved(CYRILLIC, "cp1251")),
        "five others": [case for name, text in OTHERS.items() for case in saved(text, name)],
    }


def saved_on_windows(locations: list[str]) -> Iterator[Case]:
    for corpus in resolve_corpora(locations):
        for file in list_files(corpus):
            for item in read_file(file, ReadSettings()) if isinstance(file, File) else ():
                data = item.text.encode("cp1252", "ignore") if isinstance(item, Document) else b""
                if not data.isascii():
                    yield data, data.decode("cp1252")


def detectors() -> dict[str, Callable[[bytes], str | None]]:
    import cchardet
    import chardet
    import chardetng_py
    from charset_normalizer import from_bytes

    def normalizer(data: bytes, among: list[str] | None = None) -> str | None:
        best = from_bytes(data, cp_isolation=among).best()
        return best.encoding if best else None

    common = ["utf_8", "utf_16", "cp1252", "cp1250", "cp1251", *OTHERS]
    return {
        "charset-normalizer": normalizer,
        "charset-normalizer, told the candidates": lambda data: normalizer(data, common),
        "chardet": lambda data: chardet.detect(data)["encoding"],
        "chardet, web encodings": lambda data: chardet.detect(
            data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
        )["encoding"],
        "chardetng-py": lambda data: chardetng_py.detect(data, allow_utf8=True),
        "faust-cchardet": lambda data: cchardet.detect(data)["encoding"],
        "kgbuild": charsets.encoding_of,
    }


def is_right(case: Case, encoding: str | None) -> bool:
    try:
        return case[0].decode(encoding or "ascii", "replace").removeprefix("\ufeff") == case[1]
    except LookupError:
        return False


def main() -> None:
    cases = kinds() | {"corpus, cp1252": list(saved_on_windows(sys.argv[1:]))}
    print("| |", " | ".join(f"{kind} ({len(some)})" for kind, some in cases.items()), "|")
    print("|---" * (len(cases) + 1) + "|")
    for name, detect in detectors().items():
        counts = (sum(is_right(case, detect(case[0])) for case in some) for some in cases.values())
        print(f"| {name} |", " | ".join(map(str, counts)), "|")


if __name__ == "__main__":
    main()
