import pytest

from kgbuild.corpus.listing import list_files, resolve_corpora
from kgbuild.corpus.reading import read_file
from kgbuild.corpus.settings import ReadSettings
from kgbuild.english.language import looks_foreign


@pytest.mark.parametrize(
    "text",
    [
        "Marie Curie est née à Varsovie et elle a travaillé dans un laboratoire de Paris.",
        "Die Firma wurde 1990 in Berlin gegründet und ist eine Tochter von Siemens.",
        "La empresa fue fundada en Madrid por una ingeniera y tiene su sede en Sevilla.",
        "Компания была основана в Москве в 1990 году.",
        "東京は日本の首都であり、多くの企業が本社を置いている。",
    ],
)
def test_other_languages_look_foreign_to_english_only(text):
    assert looks_foreign(text, "en")
    assert looks_foreign(f"{text} " * 500, "en")
    assert not looks_foreign(text, "fr")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Aspirin relieves headache.",
        "Charles de Gaulle met Ludwig van der Rohe in Los Angeles.",
        "São Paulo, Besançon, Malmö, Łódź, Rio de Janeiro, " * 40,
        "Tokyo (東京) is the capital of Japan.",
        "1990 2000 2010",
    ],
)
def test_english_names_and_numbers_do_not(text):
    assert not looks_foreign(text, "en")


def test_no_public_english_prose_looks_foreign(data):
    (corpus,) = resolve_corpora([str(data / "prose")])
    documents = [item for file in list_files(corpus) for item in read_file(file, ReadSettings())]
    assert documents and [d.id for d in documents if looks_foreign(d.text, "en")] == []
