import csv
import io
import json
import random
from datetime import datetime, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from tasks.errors import InputError, InputWarning
from tasks.load import load_tasks, read_suite, task_hash
from tasks.source import TaskSource
from tasks.tables import read_records

pytestmark = pytest.mark.filterwarnings("error::tasks.errors.InputWarning")

HEADER = ["id", "Question", "Final answer", "level"]
ROWS = [
    ["a, b", 'Who said "hi; there"?\nName them.', "Zoë", 1],
    ["007", "Which country has the code?", "NA", None],
    ["c", "How much?", "16.80", 3],
]
YAML = """\
- {id: "a, b", prompt: "Who said \\"hi; there\\"?\\nName them.", answer: Zoë, metadata: {level: 1}}
- {id: 007, prompt: "Which country has the code?", answer: NA}
- {id: c, prompt: "How much?", answer: 16.80, metadata: {level: 3}}
"""


def load(folder, text, options="", name="q.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_tasks(f"{folder / name}{options}")


def keys(tasks):
    return [task.answer.whitelist[0][0] for task in tasks]


def delimited(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def parquet(columns):
    write_parquet(Table.from_pydict(columns), saved := io.BytesIO())
    return saved.getvalue()


def from_python(folder, rows, **options):
    suite = read_records(rows, TaskSource(folder / "tasks", options), "tasks")
    assert not suite.problems
    return suite.tasks


def test_every_kind_of_table_gives_the_tasks_of_the_task_file(tmp_path):
    records = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    types = [DataType.string()] * 3 + [DataType.int64()]
    files = {
        "q.csv": delimited([HEADER, *ROWS]),
        "titled.CSV": ("\ufeffsep=;\nMy, questions;;;\n\n" + delimited([HEADER, *ROWS, [], [""] * 4], ";")),
        "q.tsv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]], "\t").encode("utf-16"),
        "q.xlsx": workbook([["Questions"], [], HEADER, *ROWS]),
        "q.parquet": parquet({name: Array([row[at] for row in ROWS], types[at]) for at, name in enumerate(HEADER)}),
        "q.jsonl": "\n".join(map(json.dumps, records)),
        "frame.csv": pd.DataFrame(records).astype({"level": "Int64"}).to_csv(),
    }
    read = {name: load(tmp_path, content, name=name) for name, content in files.items()}
    frame = pd.DataFrame(records)
    for at, rows in enumerate([records, frame, frame.convert_dtypes(), frame.set_index("id")]):
        read[at] = from_python(tmp_path, rows)
    wanted = load(tmp_path, YAML, name="q.yaml")
    assert wanted[0].tools is None
    for name, tasks in read.items():
        assert tasks == wanted, name
        assert list(map(task_hash, tasks)) == list(map(task_hash, wanted)), name


def test_any_text_survives_a_csv_file(tmp_path):
    pick = random.Random(0)
    for delimiter in ",;\t":
        texts = ["x" + "".join(pick.choices("a ,;\t|\"'\n#é=", k=12)) + "x" for _ in range(200)]
        tasks = load(tmp_path, delimited([["prompt", "answer"], *zip(texts, texts, strict=True)], delimiter))
        assert [task.prompt for task in tasks] == keys(tasks) == texts


def test_a_tsv_file_may_have_no_quoting(tmp_path):
    tasks = load(tmp_path, 'question\tanswer\n"Hej" means?\thello\n"Unclosed?\tyes\n', name="q.tsv")
    assert [(task.id, task.prompt) for task in tasks] == [("1", '"Hej" means?'), ("2", '"Unclosed?')]


def test_options_name_the_columns(tmp_path):
    text = "Nr;Text;Frage;Antwort;Stufe;user;state\n4;Es regnet.;Wie ist das Wetter?;nass;leicht;u1;Ohio\n"
    [task] = load(tmp_path, text, ",id=Nr,prompt=Text+frage,answer=Antwort,scenario=Stufe,metadata=user")
    assert (task.id, task.prompt, task.scenario) == ("4", "Es regnet.\n\nWie ist das Wetter?", "leicht")
    assert (task.user, task.metadata) == (None, {"user": "u1", "state": "Ohio"})


def test_every_key_of_a_task_may_be_a_column(tmp_path):
    for name in ("a, b.txt", "c.txt", "d.txt"):
        (tmp_path / name).write_text(name)
    leaves = [{"id": "c", "requirements": "So.", "check": {"text": "done"}}]
    rows = [
        ["prompt", "answer", "files", "tools", "cluster", "split", "checkpoints", "metadata"],
        ["Hi", '{"whitelist": [["4", "four"]]}', "a, b.txt", "OCR, Calculator", "x", "dev", "", '{"k": 1}'],
        ["Hi", "", "c.txt; d.txt", "none", "NA", "NaN", str(leaves), ""],
        ["Hi", "None", "['c.txt' 'd.txt']", "", "", "", "", ""],
    ]
    first, second, third = load(tmp_path, delimited(rows))
    assert (first.answer.whitelist, first.tools) == ((("4", "four"),), ("OCR", "Calculator"))
    assert ([file.path for file in first.files], first.split, first.metadata) == (["a, b.txt"], "dev", {"k": 1})
    assert (second.kind, second.tools, second.cluster, second.split) == ("checkpoints", (), "2", None)
    assert (third.files, len(third.files), third.tools, keys([third])) == (second.files, 2, None, ["None"])


def test_a_column_states_the_kind_of_the_answer(tmp_path):
    code, amount = load(tmp_path, "prompt;answer;Answer kind\nHi;1.234;Code\nHo;3,5;")
    assert (keys([code, amount]), code.answer.kind, amount.answer.kind) == (["1.234", "3.5"], "code", None)


def test_gaia_needs_no_option_and_its_answers_stay_out_of_the_workspace(tmp_path):
    (tmp_path / "9f.txt").write_text("The depot holds 637 crates.")
    row = {"task_id": "9f", "Question": "How many?", "Level": 2, "Final answer": "01/02/24", "file_name": "9f.txt"}
    rows = [row | {"Annotator Metadata": {"Steps": "1. Read."}}, row | {"task_id": "a0", "file_name": ""}]
    load(tmp_path, "\n".join(map(json.dumps, rows)), name="metadata.jsonl")
    first, second = load_tasks(str(tmp_path))
    assert (first.request, second.request) == ("How many?\n\nFiles: 9f.txt", "How many?")
    assert (keys([first]), first.metadata) == (["01/02/24"], {"Level": 2, "Annotator Metadata": {"Steps": "1. Read."}})
    with pytest.raises(InputError, match="withheld"):
        load(tmp_path, json.dumps([each | {"Final answer": "?"} for each in rows]), name="test.json")


@pytest.mark.parametrize("name", ["q.csv", ".", "..", "./q.csv", "soft", "hard", "folder"])
def test_the_table_never_reaches_a_workspace(tmp_path, name):
    (table := tmp_path / "q.csv").write_text(f"prompt,answer,files\nHi,1,{name}\n")
    (tmp_path / "folder").mkdir()
    for link in ("soft", "folder/soft"):
        (tmp_path / link).symlink_to(table)
    (tmp_path / "hard").hardlink_to(table)
    with pytest.raises(InputError, match=r"would hand q\.csv, and so the answers"):
        load_tasks(str(table))


def test_the_files_may_lie_in_another_folder(tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans/a.txt").write_text("a")
    assert load(tmp_path, "prompt,answer,files\nHi,1,a.txt", ",folder=scans")[0].request == "Hi\n\nFiles: a.txt"
    with pytest.raises(InputError, match="would hand this file"):
        load(tmp_path, "prompt,answer,files\nHi,1,../q.csv", ",folder=scans")


@pytest.mark.parametrize(
    ("columns", "first", "second"),
    [
        (["choices", "answer"], ["Oslo | Bern | Rome", "B"], ["Lima|Kyiv|Riga", "c"]),
        (["options", "answer"], ["Oslo, Bern, Rome", "Bern"], ["Lima, Kyiv, Riga", "C"]),
        (["choices", "target"], ['["Oslo", "Bern", "Rome"]', "(B)"], ["['Lima' 'Kyiv' 'Riga']", "(C)"]),
        (["choices", "answer"], ["A) Oslo\nB) Bern\nC) Rome", "B"], ["A. Lima\nB. Kyiv\nC. Riga", "C. Riga"]),
        (["A", "B", "C", "D", "answer"], ["Oslo", "Bern", "Rome", "", "B"], ["Lima", "Kyiv", "Riga", "", "Riga"]),
        (["Option 1", "Option 2", "Option 3", "label"], ["Oslo", "Bern", "Rome", 2], ["Lima", "Kyiv", "Riga", 3]),
        (
            ["choices", "answerKey"],
            [{"text": ["Oslo", "Bern", "Rome"], "label": ["1", "2", "3"]}, 2],
            [{"A": "Lima", "B": "Kyiv", "C": "Riga"}, "C"],
        ),
    ],
)
def test_choices_in_the_usual_layouts(tmp_path, columns, first, second):
    tasks = load(tmp_path, delimited([["question", *columns], ["Which?", *first], ["Which?", *second]]))
    assert [task.choices for task in tasks] == [("Oslo", "Bern", "Rome"), ("Lima", "Kyiv", "Riga")]
    assert keys(tasks) == ["B", "C"]


def test_the_whole_column_decides_how_answers_name_choices(tmp_path):
    def letters(*rows, options=""):
        return keys(load(tmp_path, delimited([["choices", "answer", "prompt"], *([*r, "Hi"] for r in rows)]), options))

    assert letters(("1|2|3", 1), ("Oslo|Bern", 0)) == ["B", "A"]
    assert letters(("2|3|4", 3), ("1|5|2", 1)) == ["B", "A"]
    assert letters(("O|A|B", "B"), ("Oslo|Bern", "A")) == ["B", "A"]
    assert letters(("O|A|B", "B"), ("Oslo|Bern", "Oslo")) == ["C", "A"]
    for row, way, letter in [
        (("x|y|z", 1), "index", "B"),
        (("x|y|z", 1), "position", "A"),
        (("O|A|B", "B"), "text", "C"),
    ]:
        with pytest.raises(InputError, match=f",answer_is={way}"):
            letters(row)
        assert letters(row, options=f",answer_is={way}") == [letter]
    with pytest.raises(InputError, match="not clear which choices"):
        letters(("2|4|6", 3))


@pytest.mark.parametrize(
    ("delimiter", "cells", "options", "wanted"),
    [
        (",", ["1.234", "1,234", "3,4,5", "007", "1-2", "[1, 2]", "6.02e23", "3/4"], "", None),
        (";", ["1.234,50", "3,5", "12.345", "1,234", "3,4,5"], "", ["1234.50", "3.5", "12345", "1.234", "3,4,5"]),
        (";", ["1.234", "16.80", "1.2.3"], "", None),
        (";", ["1.234"], ",decimal=comma", ["1234"]),
        (",", ["1.2345E+04", "-2.5E-03"], "", ["12345", "-0.0025"]),
        (",", ["01/02/2024", "31/01/2024"], "", ["2024-02-01", "2024-01-31"]),
        (",", ["1/2/2024 14:30", "1/31/2024"], "", ["2024-01-02 14:30", "2024-01-31"]),
        (",", ["01/02/2024"], ",dates=dmy", ["2024-02-01"]),
        (",", ["01/02/2024", "4-Mar", "#N/A"], ",verbatim=true", None),
        (",", ["Twice 9 is <<2*9=18>>18.\n#### 18", "['Bern']"], "", ["18", "Bern"]),
    ],
)
def test_answers_in_the_spelling_of_a_spreadsheet(tmp_path, delimiter, cells, options, wanted):
    text = delimited([["prompt", "answer"], *(["Hi", cell] for cell in cells)], delimiter)
    assert keys(load(tmp_path, text, options)) == (wanted or cells)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", "", "It is empty"),
        ("prompt,answer\n", "", "no tasks below its header"),
        ("Frage,Antwort\nWie?,so", "", "Its columns are Frage, Antwort. .* ,prompt=COLUMN,answer=COLUMN"),
        ("Frage,answer\nWie?,so", ",prompt=Frag", "no column named 'Frag'. Did you mean Frage"),
        ("prompt,answer\nHi,1", ",promt=x", "no option promt. Did you mean prompt"),
        ("prompt,answer\nHi,1", ",dates=us", "dates is dmy or mdy"),
        ("question,answer,ground_truth\nHi,1,2", "", "answer and ground_truth could each be the answer"),
        ("prompt,answer,answer\nHi,1,2", "", "two columns are named answer"),
        ("prompt,answer\nHi,1\nHo,", "", "row 3: answer is empty"),
        ("prompt,answer\nHi,NaN", "", "row 2: answer is empty"),
        ("id,prompt,answer\na,Hi,1\na,Ho,2", "", "row 3: an earlier task has the same id"),
        ("prompt,answer\nHi, you,1", "", "row 2: more cells than columns"),
        ('prompt,answer\nHi,1\n"Ho,2\nHu,3', "", "row 3: a quotation mark is never closed"),
        ('prompt,answer\n"Hej" means?,hello', "", "row 2: a quotation mark"),
        ("prompt,answer\nHi,01/02/2024", "", "row 2: answer: 01/02/2024 may be 1 February or 2 January.*dates=dmy"),
        ("prompt;answer\nHi;1.234", "", "may mark decimals or thousands.*decimal=comma"),
        ("prompt,answer\nWhen did it open?,45355", "", "a count of days"),
        ("prompt,answer\nHi,4-Mar", "", "makes of 3/4.*verbatim=true"),
        ("prompt,answer\nHi,1.23457E+15", "", "digits are then lost"),
        ("prompt,answer\nHi,#NAME?", "", "a spreadsheet's error"),
        ("prompt,answer\nHi,(2.25)", "", "may be a negative number"),
        ("prompt,answer\nHi,\"['UK', 'Britain']\"", "", "a list is ambiguous.*answer_is=any"),
        ("prompt,A,B,C,answer\nHi,x,,z,C", "", "choice 2 is empty"),
        ("prompt,A,B,answer\nHi,1-Feb,1,A", "", "makes of 3/4"),
        ('prompt,choices,answer\nHi,"a, b",A\nHo,"Paris, France, Rome",B', "", r"part them by \|"),
    ],
)
def test_a_bad_table_is_refused_with_the_row_the_cause_and_the_way_out(tmp_path, text, options, message):
    with pytest.raises(InputError, match=rf"q\.csv.*{message}"):
        load(tmp_path, text, options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("context,question,answer\nIt rains.,Wet?,yes", r"context is metadata.*,prompt=context\+question"),
        ("question,answer,tool\nWet?,yes,OCR", "tool is metadata.*,tools=tool"),
        ("question,answer\nHow many?,4\nTotal,4", "row 3 holds no question"),
        ("id,question,answer\n1,How many?,4\n2,,\n3,,", "row 3 holds no question, so it is left out, and 1 more"),
    ],
)
def test_what_is_not_used_and_may_have_been_meant_gets_a_note(tmp_path, text, message):
    with pytest.warns(InputWarning, match=message):
        assert len(load(tmp_path, text)) == 1


def one_cell(folder, value, shape):
    def format_it(sheet):
        sheet["B2"].number_format = sheet["C2"].number_format = shape

    (folder / "q.xlsx").write_bytes(workbook([["prompt", "answer", "other"], ["Hi", value, value]], format_it))
    return read_suite(str(folder / "q.xlsx"))


@pytest.mark.parametrize(
    ("value", "shape", "key"),
    [
        *(
            (4, "General", "4"),
            (0.1 + 0.2, "General", "0.3"),
            (0.00001, "General", "0.00001"),
            (True, "General", "true"),
        ),
        *((16.8, "0.00", "16.80"), (1234.5, '#,##0.00 "€";[Red]-0', "1234.50"), (7, "000", "007")),
        *((0.125, "0.0%", "12.5%"), (0.07, "0%", "7%"), (0.75, "# ?/?", "3/4"), (2.5, "0.##", "2.5")),
        (datetime(2024, 3, 4), "mm-dd-yy", "2024-03-04"),
        (datetime(2024, 3, 4, 14, 30), "d/m/yyyy h:mm", "2024-03-04 14:30"),
        (time(12, 30), "h:mm", "12:30"),
        ("4-Mar", "@", "4-Mar"),
    ],
)
def test_a_workbooks_cell_is_read_as_it_is_shown(tmp_path, value, shape, key):
    assert keys(one_cell(tmp_path, value, shape).tasks) == [key]


@pytest.mark.parametrize(
    ("value", "shape", "message"),
    [
        (datetime(2024, 3, 4), "d-mmm", "made the date 2024-03-04 of it"),
        (datetime(2024, 3, 1), "mmm-yy", "shows only a part"),
        (timedelta(hours=25), "[h]:mm:ss", "duration"),
        (100 / 3, "0.00", "shows 33.33 and holds 33.3333333333333"),
        (12345678901234567, "General", "only 15 digits"),
        ("#DIV/0!", "General", "holds the error"),
        ("=1+1", "General", "A formula has a value once"),
    ],
)
def test_a_workbooks_answer_that_is_unclear_is_refused(tmp_path, value, shape, message):
    [problem] = one_cell(tmp_path, value, shape).problems
    assert "row 2: answer" in problem
    assert message in problem


def test_sheets_and_merged_cells(tmp_path):
    def change(sheet):
        sheet.merge_cells("C2:C3")
        sheet.parent.create_sheet("Read me", 0).append(["About", "these"])

    rows = [["prompt", "answer", "cluster"], ["Hi", 1, "x"], ["Ho", 2], ["Hu", 3]]
    assert [task.cluster for task in load(tmp_path, workbook(rows, change), name="q.xlsx")] == ["x", "x", "3"]
    twice = workbook(rows, lambda sheet: sheet.parent.copy_worksheet(sheet).delete_rows(2))
    with pytest.raises(InputError, match="choose one, as in ,sheet=Sheet"):
        load(tmp_path, twice, name="q.xlsx")
    assert keys(load(tmp_path, twice, ",sheet=Sheet Copy", "q.xlsx")) == ["2", "3"]


@pytest.mark.parametrize("name", ["q.xlsx", "q.parquet", "q.xls"])
def test_a_file_of_another_format_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=r"cannot be read as|are not read"):
        load(tmp_path, "prompt,answer\nHi,1", name=name)


def test_parquet_numbers_and_embedded_files(tmp_path):
    columns = {"prompt": Array(["Hi"], DataType.string()), "answer": Array([0.1], DataType.float32())}
    content = parquet(columns | {"picture": Array([b"\x89PNG"], DataType.binary())})
    with pytest.raises(InputError, match=r"picture: it holds a file's bytes.*,metadata=picture"):
        load(tmp_path, content, name="q.parquet")
    assert keys(load(tmp_path, content, ",metadata=picture", "q.parquet")) == ["0.1"]


def test_the_values_of_a_data_frame(tmp_path):
    answers = [4.0, np.float32(0.1), np.int64(7), pd.Timestamp("2024-03-04"), np.False_, np.array(["Bern"])]
    frame = pd.DataFrame({"prompt": "Hi", "answer": pd.Series(answers, dtype=object), "id": [1, 2, 3, 4, 5, np.nan]})
    tasks = from_python(tmp_path, frame.assign(cluster=pd.NA, when=pd.NaT, tools=None, user=np.nan))
    assert keys(tasks) == ["4", "0.1", "7", "2024-03-04", "false", "Bern"]
    assert [(t.id, t.cluster, t.tools, t.user, t.metadata) for t in tasks] == [(n, n, None, None, {}) for n in "123456"]


def test_a_list_of_answers_is_any_or_all_of_them(tmp_path):
    rows = [{"question": "Where?", "answers": ["UK", "Britain"]}]
    assert from_python(tmp_path, rows, answer_is="any")[0].answer.whitelist == (("UK", "Britain"),)
    assert from_python(tmp_path, rows, answer_is="all")[0].answer.whitelist == (("UK",), ("Britain",))
