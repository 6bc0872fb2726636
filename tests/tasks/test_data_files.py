import pytest

from tasks.data_files import read_data, read_text
from tasks.errors import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("error::tasks.errors.InputWarning")

WESTERN = (
    *("café", "Größe", "£5", "€16.80", "Miller’s Lane", "São Paulo", "¿Cuántos años?", "naïve", "25 °C", "½ cup"),
    *("Ångström på ön", "Crème brûlée à Noël", "Øresund", "Où est-il ?", "Þórður"),
    *("Qual è la capitale?", "Il va à Paris", "1 à 2"),
)
OTHERS = {
    "cp1251": "Какой город является столицей России?",
    "cp932": "日本の首都はどこですか",
    "gb18030": "中国的首都是哪里",
    "cp949": "한국의 수도는 어디입니까",
}


def saved(folder, text, encoding="utf-8"):
    (path := folder / "file.yaml").write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(("encoding", "words"), [*(("cp1252", words) for words in WESTERN), *OTHERS.items()])
def test_a_short_file_that_is_not_unicode_is_read_with_a_note(tmp_path, encoding, words):
    text = f"- id: a\n  prompt: {words}\n  answer: 1\n"
    with pytest.warns(InputWarning, match=f"file.yaml is not Unicode, and was read as {encoding}"):
        assert read_text(saved(tmp_path, text, encoding)) == text
    assert read_text(saved(tmp_path, text)) == text


def test_a_file_that_ends_within_a_character_is_refused(tmp_path):
    (path := tmp_path / "file.yaml").write_bytes("answer: Größe café".encode()[:-1])
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_text(path)


@pytest.mark.parametrize("text", ["", "plain", "\x1b[1m42\x1b[0m", "a" * 300_000 + "é"], ids=lambda text: text[:8])
def test_utf_8_needs_no_note(tmp_path, text):
    assert read_text(saved(tmp_path, text)) == text


def test_a_binary_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="is not text"):
        read_text(saved(tmp_path, "PK\x03\x04\x14\0\0\0\x08\0\xa1\xb2\xc3", "latin-1"))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[no, 007, 12:30, 2020-01-01, 1_000, 0x1f, =, NULL, True, -3]", "no 007 12:30 2020-01-01 1_000 0x1f ="),
        ("[!!str 5, !!python/name:os.getcwd 6, !own 7, '8', NULL, True, -3]", "5 6 7 8"),
    ],
)
def test_only_plain_numbers_truth_and_null_have_a_type(tmp_path, text, value):
    assert read_data(saved(tmp_path, text)) == [*value.split(), None, True, -3]


def test_keys_are_text_and_an_anchor_may_be_defined_again(tmp_path):
    text = "---\n1: &x {p: 1}\ntrue: &x {p: 2, q: 2}\nboth: {q: 3, <<: *x}\n---\n"
    assert read_data(saved(tmp_path, text)) == {"1": {"p": 1}, "true": {"p": 2, "q": 2}, "both": {"p": 2, "q": 3}}


@pytest.mark.parametrize(
    ("text", "message"),
    [("&a [*a]", "names no anchor"), ("{{a}}: 1", "a key must be text"), ("[" * 10**5, "nest")],
    ids=["loop", "template", "deep"],
)
def test_what_yaml_allows_and_no_one_means_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_data(saved(tmp_path, text))
