"""`--vary` and `--ablate`: further arms, made from the harnesses that were named."""

import inspect
import typing
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from harnesses.loading.bind import HarnessChoice, MissingOption
from harnesses.loading.find import option_type
from harnesses.study.config import BudgetConfig
from tasks.errors import InputError, suggest
from tasks.spec import Spec


def with_option(choice: HarnessChoice, key: str, value: str) -> HarnessChoice:
    label = f"{choice.label},{key.replace('_', '-')}={value.replace(',', ',,')}"
    if key in BudgetConfig.model_fields:
        return replace(
            choice,
            label=label,
            budget=choice.budget.model_copy(update=BudgetConfig.of({key: value}, "--vary ").limits()),
        )
    return replace(choice, label=label, spec=Spec(choice.spec.name, {**choice.spec.options, key: value}))


def varied(choices: Sequence[HarnessChoice], text: str) -> list[HarnessChoice]:
    """An arm for each value in `KEY=A,B,C`, in place of every harness that has the option."""
    key, _, listed = text.partition("=")
    key = key.strip().replace("-", "_")
    values = [value.replace("\0", ",").strip() for value in listed.replace(",,", "\0").split(",")]
    if not key or not all(values):
        raise InputError(f"--vary {text}: write an option and its values, as in --vary turns=2,5,10.")
    arms, known = [], dict.fromkeys(BudgetConfig.model_fields)
    for choice in choices:
        if key in choice.spec.options:
            raise InputError(f"--vary {key}: {choice.label} already sets it. Leave it out there.")
        # A harness that needs the option cannot be bound without it.
        options = _options(choice, {key: values[0]})
        known |= dict.fromkeys(options)
        has_it = key in options or key in BudgetConfig.model_fields
        arms += [with_option(choice, key, value) for value in values] if has_it else [choice]
    if key not in known:
        raise InputError(f"--vary {key}: no harness has that option. {suggest(key, known)}")
    return arms


def ablated(choices: Sequence[HarnessChoice], label: str) -> dict[str, HarnessChoice]:
    """For each part of a harness, the arm that lacks it. A part is an option that is annotated `bool`, and is on."""
    if not (whole := next((choice for choice in choices if choice.label == label), None)):
        raise InputError(
            f"--ablate {label} is not the label of a harness. {suggest(label, (c.label for c in choices))}"
        )
    parts = [
        prefix + each.name
        for prefix, harness in whole.bind().nested()
        for each in inspect.signature(harness.function).parameters.values()
        if harness.options.get(each.name) is True
        and each.annotation is not each.empty
        and _is_bool(option_type(harness.function, each))
    ]
    if not parts:
        raise InputError(
            f"--ablate {label}: it has no parts. Declare each as an option that is on, as in `review: bool = True`."
        )
    return {part: with_option(whole, part, "false") for part in parts}


def _options(choice: HarnessChoice, if_needed: dict[str, str]) -> list[str]:
    try:
        bound = choice.bind()
    except MissingOption:
        bound = replace(choice, spec=Spec(choice.spec.name, {**choice.spec.options, **if_needed})).bind()
    return [prefix + option for prefix, harness in bound.nested() for option in harness.options]


def _is_bool(annotation: object) -> bool:
    return annotation is bool or (typing.get_origin(annotation) is Annotated and typing.get_args(annotation)[0] is bool)
