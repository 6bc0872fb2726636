import pytest

from tasks.data_files import read_data, read_text
from tasks.errors import InputError, InputWarning
from tasks.load import load_tasks, refuse_doubts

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
    with pytest.warns(InputWarning, match=f"is not Unicode.* (as|in) {encoding}"):
        assert read_text(saved(tmp_path, text, encoding)) == text
    assert read_text(saved(tmp_path, text)) == text


@pytest.mark.filterwarnings("ignore:.*was read as")
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *(("cp1250", words) for words in ("Łódź", "Dvořák", "Győr", "Čapek", "Plzeň")),
        *(
            ("cp1254", "Iğdır"),
            ("cp1257", "Rīga, Liepāja"),
            ("mac-roman", "Größe café"),
            ("cp1253", "Ποια είναι η Αθήνα"),
        ),
        ("koi8-r", "Какой город является столицей России?"),
    ],
)
def test_a_task_is_not_taken_in_a_code_page_that_is_in_doubt(tmp_path, encoding, words):
    text = f"- id: a\n  prompt: Which?\n  answer: {words}\n- {{id: b, prompt: How many?, answer: 1}}"
    doubted, plain = load_tasks(source := str(saved(tmp_path, text, encoding)))
    with pytest.raises(InputError, match=r"task a: .*encoding is in doubt.*,encoding=NAME"):
        refuse_doubts([doubted, plain], source)
    assert plain.doubt is None
    named = load_tasks(f"{source},encoding={encoding}")[0]
    assert (named.answer.whitelist, named.doubt) == (((words,),), None)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [*(("cp1252", words) for words in ("café", "Größe", "€16.80", "Miller’s", "São Paulo", "25 °C")), *OTHERS.items()],
)
def test_a_code_page_without_a_rival_is_in_no_doubt(tmp_path, encoding, words):
    with pytest.warns(InputWarning, match=f"was read as {encoding}"):
        [task] = load_tasks(str(saved(tmp_path, f"- id: a\n  prompt: {words}\n  answer: 1\n", encoding)))
    assert (task.prompt, task.doubt) == (words, None)


def test_yaml_with_too_many_values_is_refused_before_they_are_built(tmp_path, monkeypatch):
    monkeypatch.setattr("tasks.data_files.MAX_YAML_VALUES", 1000)
    assert len(read_data(saved(tmp_path, "- 1\n" * 999))) == 999
    with pytest.raises(InputError, match=r"file\.yaml: it holds more than .* values: split it"):
        read_data(saved(tmp_path, "- 1\n" * 1001))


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
