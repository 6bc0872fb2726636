"""Each module has `make(rng) -> Instance`. Every person, firm and place in them is invented."""

from importlib import import_module
from random import Random
from typing import Literal, NamedTuple

from tasks.suites.workflows.instance import Instance


class Template(NamedTuple):
    name: str
    scenario: str
    level: Literal["easy", "hard"]

    def make(self, seed: int) -> Instance:
        module = import_module(f"{__name__}.{self.name.replace('-', '_')}")
        instance: Instance = module.make(Random(f"{self.name} {seed}"))
        return instance


TEMPLATES = {
    template.name: template
    for template in (
        Template("sales-summary", "Data Analysis", "easy"),
        Template("expense-claim", "Data Analysis", "easy"),
        Template("quarter-revenue", "Data Analysis", "hard"),
        Template("progress-report", "Education & Instruction", "easy"),
        Template("practice-track", "Education & Instruction", "easy"),
        Template("final-grades", "Education & Instruction", "hard"),
        Template("supplier-choice", "Planning & Decision", "easy"),
        Template("shift-rota", "Planning & Decision", "hard"),
        Template("rail-trip", "Planning & Decision", "hard"),
        Template("event-poster", "Creative Design", "easy"),
        Template("menu-page", "Creative Design", "easy"),
        Template("sale-teaser", "Creative Design", "hard"),
        Template("campaign-slides", "Marketing Strategy", "easy"),
        Template("ab-readout", "Marketing Strategy", "hard"),
        Template("win-back", "Marketing Strategy", "hard"),
        Template("welcome-sheet", "Retrieval & QA", "easy"),
        Template("contract-renewals", "Retrieval & QA", "hard"),
        Template("recall-trace", "Retrieval & QA", "hard"),
    )
}
