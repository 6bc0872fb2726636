"""The settings of `compare` and `score`, checked in one place whether flags, a YAML file or Python gave them."""

import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr, ValidationError

from evaluation.records.manifest import AnswerRule, Mode
from tasks.data_files import read_data
from tasks.errors import InputError, suggest
from tasks.spec import Spec

DEFAULT_CONCURRENCY = 8
DEFAULT_USER_TURNS = 20

_SYNONYMS = {"harnesses": "harness", "models": "model", "from": "from_"}


def _one(value: Any) -> Any:
    """A single value as a flag would give it, so that every route takes and refuses the same."""
    if isinstance(value, list | tuple):
        if len(value) != 1:
            raise ValueError("expected one value")
        return _one(value[0])
    if isinstance(value, Mapping):
        return str(spec_of(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _several(value: Any) -> Any:
    return [item for item in value if item is not None] if isinstance(value, list | tuple | range) else [value]


def spec_of(mapping: Mapping[str, Any], name_of: Callable[[Any], str] = _one) -> Spec:
    """`{name: feedback, inner: {name: react, turns: 2}}` is `feedback,inner=react,inner.turns=2`."""
    if "name" not in mapping:
        raise ValueError("a mapping needs a name, as in {name: react, protocol: text}")

    def flat(nested: Mapping[str, Any], prefix: str) -> dict[str, str]:
        options: dict[str, str] = {}
        for key, value in nested.items():
            if isinstance(value, Mapping):
                options |= flat(value, f"{prefix}{key}.")
            else:
                texts = map(name_of if callable(value) else _one, _several(value))
                options[f"{prefix}{key}".removesuffix(".name")] = ",".join(texts) if value is not None else "None"
        return options

    options = flat(mapping, "")
    return Spec(options.pop("name"), options)


def _harness(value: Any) -> Any:
    if isinstance(value, Mapping):
        spec_of(value)
    return value if callable(value) or isinstance(value, Mapping) else _one(value)


One = BeforeValidator(_one)
Text = Annotated[str, One]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_several)]
Folder = Annotated[Path, One, AfterValidator(Path.expanduser)]
Switch = Annotated[bool, One]
Whole = Annotated[int, Field(ge=0), One]
Count = Annotated[int, Field(ge=1), One]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False), One]
Harnesses = Annotated[tuple[Annotated[Any, BeforeValidator(_harness)], ...], BeforeValidator(_several)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def of(cls, values: Mapping[Any, Any], where: str = "--") -> Self:
        """None leaves a setting at its default. An error names the setting after `where`."""
        given: dict[str, Any] = {}
        for key, value in values.items():
            name = _SYNONYMS.get(key, str(key).replace("-", "_"))
            if name not in cls.model_fields:
                raise InputError(
                    f"{where}{key}: there is no such setting. {suggest(str(key), map(_dashed, cls.model_fields))}"
                )
            if name in given:
                raise InputError(f"{where}{_dashed(name)} is given twice.")
            given[name] = value
        try:
            return cls(**{name: value for name, value in given.items() if value is not None and value != []})
        except ValidationError as error:
            first = error.errors()[0]
            name, problem = str(first["loc"][0]), first["msg"].removeprefix("Value error, ").partition(", unable")[0]
            shown = f", not {given[name]}" if first["type"] not in ("missing", "value_error") else ""
            problem = problem.replace("Input should be", "expected").replace("Field required", "it must be given")
            raise InputError(f"{where}{_dashed(name)}: {problem}{shown}.") from None


class BudgetConfig(Settings):
    max_model_calls: Count | None = None
    max_tool_calls: Whole | None = None
    max_total_tokens: Count | None = None
    max_cost: Amount | None = None
    timeout: Amount | None = None

    def limits(self) -> dict[str, Any]:
        return self.model_dump(include=set(BudgetConfig.model_fields), exclude_none=True)


class ScoringConfig(Settings):
    """What `compare` and `score` share."""

    only: Texts = ()
    limit: Count | None = None
    judge: Text | None = None
    judge_samples: Count = 1
    judge_pictures: Whole | None = None
    threshold: Annotated[float, Field(ge=0, lt=10), One] = 7
    answer_rule: Annotated[AnswerRule, One] = "corrected"
    baseline: Text | None = None
    count_similarity: Switch = False


class ScoreConfig(ScoringConfig):
    tasks: Text
    from_: Texts
    out: Folder


class StudyConfig(ScoringConfig, BudgetConfig):
    tasks: Text | None = None
    harness: Harnesses = ()
    """Each is a name with its options, a function, or a mapping of `name` and options."""
    model: Texts = ()
    reviewer: Text | None = None
    user: Text | None = None
    user_turns: Count | None = None
    repeats: Count = 1
    vary: Texts = ()
    ablate: Texts = ()
    stop_early: Switch = False
    seed: Whole = 0
    margin: Annotated[float, One] | None = None
    fail_if_worse: Annotated[float, One] | None = None
    mode: Annotated[Mode, One] = "end-to-end"

    out: Folder | None = None
    concurrency: Count | None = None
    max_run_cost: Amount | None = None
    ray: Text | None = None
    dry_run: Switch = False
    replay: Text | None = None
    replay_only: Switch = False
    fork_at: Count | None = None
    debug: Switch = False

    sandbox: Text | None = None
    vision: Text | None = None
    speech: Text | None = None
    images: Text | None = None
    search: Text | None = None
    mcp_server: Texts = ()
    mcp_server_per_trial: Switch = False
    without_tool: Texts = ()

    _harness_folder: Path = PrivateAttr(default_factory=Path.cwd)

    @property
    def harness_folder(self) -> Path:
        """Where the harnesses' relative paths start."""
        return self._harness_folder

    def command(self) -> str:
        words = ["gta-harness", "compare"]
        for name in (name for name in type(self).model_fields if name in self.model_fields_set):
            value, flag = getattr(self, name), f"--{_dashed(name)}"
            if isinstance(value, bool):
                words += [flag] * value
            else:
                items = [",".join(value)] if name == "only" else _several(value)
                words += [word for item in items for word in (flag, _typed(item))]
        return shlex.join(words)

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        """`config` among the values names a YAML file, whose settings the others override."""
        given = cls.of({name: value for name, value in values.items() if name != "config"})
        if not values.get("config"):
            return given
        path = Path(values["config"]).expanduser()
        if not isinstance(data := read_data(path), dict):
            raise InputError(f"{path} must map settings to values, as in `tasks: starter`.")
        config, beside = cls.of(data, f"{path}: "), path.resolve().parent
        if not given.harness:
            config._harness_folder = beside
        found = {"tasks": str(beside / config.tasks)} if config.tasks and (beside / config.tasks).exists() else {}
        return config.model_copy(update=found | {name: getattr(given, name) for name in given.model_fields_set})


def _typed(value: Any) -> str:
    if isinstance(value, Mapping):
        return str(spec_of(value, _typed))
    return getattr(getattr(value, "func", value), "__name__", "function") if callable(value) else str(value)


def _dashed(name: str) -> str:
    return name.rstrip("_").replace("_", "-")
