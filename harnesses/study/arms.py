"""The arms of a comparison: the harnesses that were named, and what `--vary`, `--ablate` and `--faults` add."""

import inspect
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Annotated, Any

from evaluation.records.conditions import Budget
from evaluation.records.faults import FAULTED, is_faulted
from evaluation.records.manifest import BetweenRounds, HarnessEntry, Manifest
from harnesses.execution.additions import NONE, OPTIONS, Additions, in_force, is_addition
from harnesses.loading.bind import BoundHarness, HarnessChoice, MissingOption
from harnesses.loading.find import option_type
from harnesses.loading.functions import GivenFunctions
from harnesses.loading.named_paths import content_digest
from harnesses.loading.portable import Portable, portable
from harnesses.loading.used_files import as_they_are_now
from harnesses.study.config import StudyConfig
from harnesses.study.values import checked, spec_of
from harnesses.traits import Traits
from mcp_tools.core.secrets import hide_passwords
from mcp_tools.core.text import comma_separated
from tasks.errors import InputError, suggest
from tasks.spec import Spec

DEFAULT_HARNESSES = ("react", "langgraph")
NO_TIME_LIMIT = 365 * 24 * 3600.0


@dataclass(frozen=True)
class Arm:
    """A harness that has been loaded, with all that its options name."""

    choice: HarnessChoice
    harness: BoundHarness
    traits: Traits
    additions: Additions
    named_paths: dict[str, list[Path]]
    """By option."""
    copy: Portable

    @classmethod
    def of(cls, choice: HarnessChoice) -> "Arm":
        harness, added = choice.bind(), Additions.read(choice.additions, choice.base)
        named, copy = harness.named_paths(choice.base) | added.paths, portable(choice, harness, added.files)
        return cls(choice, harness, harness.traits(), added, named, copy)

    def entry(self, resumed: Manifest | None) -> HarnessEntry:
        choice, harness, traits, additions = self.choice, self.harness, self.traits, self.additions
        if additions.recorded and not traits.controlled:
            raise InputError(f"{choice.label} runs elsewhere, where {next(iter(additions.recorded))} cannot reach it.")
        used = stored.used_files if resumed and (stored := resumed.harnesses.get(choice.label)) else {}
        between_rounds = BetweenRounds(tells=traits.gives_feedback, options=traits.feedback_options)
        return HarnessEntry(
            name=harness.name,
            options=harness.recorded_options() | additions.recorded,
            budget=choice.budget,
            spec=self.copy.spec,
            sources=harness.sources(),
            source_hash=harness.source_hash(),
            inputs={option: content_digest(paths) for option, paths in self.named_paths.items()},
            used_files=as_they_are_now(used, harness.home(choice.base)),
            version=traits.version,
            controlled=traits.controlled,
            own_tools=traits.own_tools,
            context=traits.context,
            uses_model=traits.uses_model,
            sees_rubric=traits.reviews or traits.reference,
            skills=tuple(skill.name for skill in additions.skills),
            added_tools=additions.backends,
            between_rounds=between_rounds if traits.feedback_options else None,
        )


def chosen_arms(
    config: StudyConfig, budget: Budget, stored: Manifest | None
) -> tuple[list[HarnessChoice], dict[str, dict[str, str]]]:
    """The arms, and `Analysis.ablations`. A label that `stored` has starts from the budget that it has there."""
    kept = {label: entry.budget for label, entry in stored.harnesses.items() if entry.budget} if stored else {}
    named = []
    for given in config.harness or config.ablate or DEFAULT_HARNESSES:
        choice = _named(given, config.harness_folder)
        usual = config.conditions.budget.over(kept.get(choice.label, budget))
        named.append(replace(choice, budget=choice.budget.over(usual)))
    choices = reduce(varied, config.vary, named)
    if config.debug:
        choices = [replace(each, budget=Budget(timeout=NO_TIME_LIMIT).over(each.budget)) for each in choices]
    arms = {label: ablated(choices, label) for label in config.ablate}
    labels = {label: {part: arm.label for part, arm in parts.items()} for label, parts in arms.items()}
    choices = [*choices, *(arm for parts in arms.values() for arm in parts.values())]
    faults = config.conditions.faults or (stored.conditions.faults if stored else None)
    if faults and config.analysis.stop_early:
        raise InputError("--faults needs every task both with and without faults: leave out --stop-early.")
    return _with_faulted(choices, faults), labels


def _with_faulted(choices: Sequence[HarnessChoice], faults: str | None) -> list[HarnessChoice]:
    """Each arm, and then its faulted one. That may also be named by its label, as a bundle or a fork does."""
    arms, labels = [], {choice.label for choice in choices}
    for choice in choices:
        arms.append(choice)
        if is_faulted(choice.label) and not faults:
            raise InputError(f"{choice.label}: a label that ends in {FAULTED} needs --faults. Give another with as=.")
        if faults and not choice.bind().traits().controlled:
            raise InputError(f"{choice.label} runs elsewhere, where --faults cannot reach its tools: leave it out.")
        if faults and not is_faulted(choice.label) and choice.label + FAULTED not in labels:
            arms.append(replace(choice, label=choice.label + FAULTED))
    return arms


def _named(given: Any, base: Path) -> HarnessChoice:
    """Its budget has only the limits that are among its options."""
    functions = GivenFunctions()
    if not isinstance(given, str):
        given = str(spec_of(given if isinstance(given, Mapping) else {"name": given}, functions.add))
    spec = Spec.parse(given)
    options = dict(spec.options)
    if not (label := options.pop("as", hide_passwords(given.strip()))):
        raise InputError(f"{given}: as= needs a label.")
    limits = {name: options.pop(name) for name in Budget.model_fields if name in options}
    budget = checked(Budget, limits, f"{given}: ")
    additions = {key: options.pop(key) for key in spec.options if is_addition(key)}
    return HarnessChoice(label, Spec(spec.name, options), base, budget, functions.by_name, additions)


def with_option(choice: HarnessChoice, key: str, value: str) -> HarnessChoice:
    label = f"{choice.label}," + hide_passwords(f"{key.replace('_', '-')}={value.replace(',', ',,')}")
    if key in Budget.model_fields:
        return replace(choice, label=label, budget=checked(Budget, {key: value}, "--vary ").over(choice.budget))
    if is_addition(key):
        return replace(choice, label=label, additions={**choice.additions, key: value})
    return replace(choice, label=label, spec=Spec(choice.spec.name, {**choice.spec.options, key: value}))


def varied(choices: Sequence[HarnessChoice], text: str) -> list[HarnessChoice]:
    """An arm for each value in `KEY=A,B,C`, in place of every harness that has the option."""
    key, _, listed = text.partition("=")
    key = key.strip().replace("-", "_")
    values = comma_separated(listed)
    if not key or not all(values):
        raise InputError(f"--vary {text}: write an option and its values, as in --vary turns=2,5,10.")
    arms, known = [], dict.fromkeys([*Budget.model_fields, *OPTIONS])
    for choice in choices:
        if key in choice.spec.options or key in choice.additions:
            raise InputError(f"--vary {key}: {choice.label} already sets it. Leave it out there.")
        # A harness that needs the option cannot be bound without it.
        options = _options(choice, {key: values[0]})
        known |= dict.fromkeys(options)
        has_it = key in options or key in Budget.model_fields or is_addition(key)
        arms += [with_option(choice, key, value) for value in values] if has_it else [choice]
    if key not in known:
        raise InputError(f"--vary {key}: no harness has that option. {suggest(key, known)}")
    return arms


def ablated(choices: Sequence[HarnessChoice], label: str) -> dict[str, HarnessChoice]:
    """For each part of a harness, the arm that lacks it. A part is an addition, or a `bool` option that is on."""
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
    switches = dict.fromkeys(parts, "false") | dict.fromkeys(in_force(whole.additions), NONE)
    if not switches:
        raise InputError(
            f"--ablate {label}: it has no parts. Declare each as an option that is on, as in `review: bool = True`."
        )
    return {part: with_option(whole, part, off) for part, off in switches.items()}


def _options(choice: HarnessChoice, if_needed: dict[str, str]) -> list[str]:
    try:
        bound = choice.bind()
    except MissingOption:
        bound = replace(choice, spec=Spec(choice.spec.name, {**choice.spec.options, **if_needed})).bind()
    return list(bound.all_options())


def _is_bool(annotation: object) -> bool:
    return annotation is bool or (typing.get_origin(annotation) is Annotated and typing.get_args(annotation)[0] is bool)
