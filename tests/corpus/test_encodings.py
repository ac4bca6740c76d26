import pytest

ENGLISH = "The committee met on Monday and approved the accounts. " * 100
WALESA = "Lech Wałęsa was born in Popowo."


@pytest.mark.parametrize("stray", [b"\x81", b"\x92", b"\xe9", b"\xff"])
def test_a_stray_byte_costs_one_character(read, stray):
    before, after = "Zoë Müller ", " left São Paulo."
    data = before.encode() + stray + after.encode()
    found = read("a.txt", data) + read("a.html", data) + read("a.csv", b"text\n" + data)
    assert [item.text for item in found] == [f"{before}\ufffd{after}"] * 3
    assert read("a.txt", b"no encoding has " + stray)[0].text[:-1] == "no encoding has "


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (WALESA, "cp1250"),
        (f"{ENGLISH}{WALESA} {ENGLISH}", "cp1250"),
        ("Лев Толстой родился в Ясной Поляне.", "cp1251"),
        ("夏目漱石は東京で生まれました。", "cp932"),
        ("It cost £40 million.", "cp1252"),
        ("José Núñez works for Telefónica in Málaga.", "cp1252"),
    ],
    ids=lambda value: value[:9],
)
def test_an_undeclared_encoding_is_detected(read, text, encoding):
    assert read("a.txt", text.encode(encoding))[0].text == text


def test_a_short_row_takes_its_encoding_from_the_others(read):
    rows = [("Łódź", "cp1250"), (WALESA, "cp1250"), ("Zoë", "utf-8"), ("Gdańsk", "cp1250")]
    data = b"text\n" + b"".join(f"{text}\n".encode(encoding) for text, encoding in rows)
    assert [item.text for item in read("a.csv", data)] == [text for text, _ in rows]


@pytest.mark.parametrize(
    ("head", "encoding", "text"),
    [
        ("<meta charset=iso-8859-2>", "iso-8859-2", "Łódź"),
        ('<META http-equiv="Content-Type" content="text/html; charset=koi8-r">', "koi8-r", "Уфа"),
        ('<?xml version="1.0" encoding="windows-1250"?>', "cp1250", "Łódź"),
        ("<meta charset=iso-8859-1>", "cp1252", "“€5”"),
        ("<meta charset=iso-8859-1>", "utf-8", "Łódź"),
        ("<meta charset=utf-8>", "cp1252", "São"),
        ("<meta charset=base64>", "cp1252", "São"),
    ],
)
def test_a_pages_declared_charset_holds_unless_its_bytes_belie_it(read, head, encoding, text):
    assert read("a.html", f"{head}<p>{text}".encode(encoding))[0].text == text
