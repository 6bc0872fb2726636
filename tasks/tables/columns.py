"""Which column of a table gives which key of a task."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from string import ascii_lowercase

from tasks.errors import InputError, note, suggest
from tasks.task_file import ENTRY_KEYS

COLUMN_OPTIONS = frozenset({*ENTRY_KEYS, "answer_kind"})

# Each string has names of equal rank. An earlier string wins, and two columns of one rank are ambiguous.
_USUAL = {key: (key,) for key in COLUMN_OPTIONS - {"metadata"}} | {
    "id": ("id", "task_id", "question_id", "sample_id", "unique_id", "qid", "uid", "uuid"),
    "prompt": ("prompt question", "questions question_text problem query", "instruction", "input", "task"),
    "answer": (
        "answer final_answer expected_answer correct_answer gold_answer reference_answer ground_truth",
        "answers answer_key best_answer target expected expected_output gold ideal correct_option correct_choice",
        "answer_index answer_idx label output solution reference",
    ),
    "choices": ("choices options",),
    "files": ("files file file_name file_names attachment attachments", "file_path", "image image_path images"),
}
_PART_OF_QUESTION = {"context", "passage", "input", "instruction", "image"}
_ONE_CHOICE = re.compile(r"(option|choice|answer|op|)([a-z])|(option|choice)(\d\d?)")
_SEVERAL = ("prompt", "choices", "files", "metadata")


def _spelling(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


class Columns:
    def __init__(self, names: Sequence[str], options: Mapping[str, str], origin: str) -> None:
        self._names, self._origin = names, origin
        self.of = {key: self._named(key, value) for key, value in options.items() if key in COLUMN_OPTIONS}
        """The columns of each key."""
        self.named_as_metadata = self.of.pop("metadata", [])
        for key in sorted(_USUAL.keys() - self.of.keys()):
            if found := self._usual(key):
                self.of[key] = found
        if "choices" not in self.of and (found := self._choice_columns()):
            self.of["choices"] = found
        if "state" not in options and not self.of.keys() & {"servers", "checkpoints"}:
            self.of.pop("state", None)  # Nothing would use a state, so it is Ohio or "open".
        if "conversation" not in options and "user" not in self.of:
            self.of.pop("conversation", None)  # With nobody to talk to, it is a transcript.
        self._check()
        self.metadata = [*self.named_as_metadata, *self._free()]

    @staticmethod
    def fit(names: Sequence[str], options: Mapping[str, str]) -> int:
        """How many of the two columns that a table needs are among these names."""
        spellings = set(map(_spelling, names))
        needed = (
            [options[key], *options[key].split("+")] if key in options else " ".join([*_USUAL[key], *others]).split()
            for key, others in (("prompt", ()), ("answer", ("checkpoints", "references")))
        )
        return sum(not spellings.isdisjoint(map(_spelling, usual)) for usual in needed)

    def _free(self) -> list[str]:
        taken = {*self.named_as_metadata, *(name for names in self.of.values() for name in names)}
        return [name for name in self._names if name not in taken]

    def _named(self, key: str, value: str) -> list[str]:
        found = []
        for part in value.split("+") if key in _SEVERAL and value not in self._names else [value]:
            alike = [name for name in self._names if _spelling(name) == _spelling(part)]
            if part not in self._names and len(alike) != 1:
                raise InputError(f"{self._origin} has no column named {part!r}. {suggest(part, self._names)}")
            found.append(part if part in self._names else alike[0])
        return found

    def _usual(self, key: str) -> list[str]:
        for rank in _USUAL[key]:
            spellings = set(map(_spelling, rank.split()))
            found = [name for name in self._free() if _spelling(name) in spellings]
            if len(found) > 1 and key != "files":
                raise InputError(
                    f"{self._origin}: the columns {' and '.join(found)} could each be the {key}. "
                    f"Name the right one, as in ,{key}={found[0]}"
                )
            if found:
                return found
        return []

    def _choice_columns(self) -> list[str]:
        """A run such as A, B, C, or `option_1`, `option_2`."""
        series: dict[str, dict[str, str]] = {}
        for name in self._free():
            if found := _ONE_CHOICE.fullmatch(_spelling(name)):
                series.setdefault(found[3] or found[1], {})[found[4] or found[2]] = name
        for columns in series.values():
            for marks in (ascii_lowercase, range(26), range(1, 27)):
                run = [columns.get(str(mark), "") for mark in marks] + [""]
                if run.index("") > 1:
                    return run[: run.index("")]
        return []

    def _check(self) -> None:
        is_scored = self.of.keys() & {"answer", "checkpoints", "references"}
        if missing := ["prompt"] * ("prompt" not in self.of) + ["answer"] * (not is_scored):
            has = (
                f"Its columns are {', '.join(name[:30] for name in self._names[:20])}" if self._names else "It is empty"
            )
            raise InputError(
                f"{self._origin} has no column named {' or '.join(missing)}. {has}. Give it a header with such names, "
                f"or name the columns after the file, as in {''.join(f',{key}=COLUMN' for key in missing)}"
            )
        for name in self._free():
            if (spelling := _spelling(name)) in _PART_OF_QUESTION:
                key = "files" if spelling == "image" else "prompt"
                way = f",{key}={'+'.join([name, *self.of.get(key, ())])}"
            elif near := get_close_matches(spelling, _USUAL.keys() - self.of.keys() - {"state"}, 1, 0.82):
                way = f",{near[0]}={name}"
            else:
                continue
            note(f"{self._origin}: the column {name} is metadata, which no agent sees. To use it, add {way}")
