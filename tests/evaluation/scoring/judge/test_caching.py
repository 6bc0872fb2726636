"""The judge's requests as a provider gets them."""

import json
from contextlib import aclosing

import pytest

from evaluation.records.conditions import ScoringEntry
from evaluation.scoring.scorer import Scorer
from harnesses.gateway.model import Model
from harnesses.gateway.settings import ModelSettings
from harnesses.runner.grading import GatewayJudge
from tasks.spec import Spec
from tests.evaluation.scoring.judge.test_judge import task, work
from tests.support.deliverables import write_picture
from tests.support.model_server import ModelServer


@pytest.mark.parametrize(
    ("api", "name", "marker"),
    [
        ("chat", "gpt-6-luna", "prompt_cache_breakpoint"),
        ("responses", "gpt-6-luna", "prompt_cache_breakpoint"),
        ("anthropic", "claude-sonnet-5-5", "cache_control"),
    ],
)
async def test_a_breakpoint_parts_the_evidence_from_the_requirement(tmp_path, api, name, marker):
    write_picture(tmp_path / "poster.png")
    with ModelServer('{"score": 8, "analysis": "Fine."}') as server:
        async with aclosing(Model(ModelSettings.parse(Spec.parse(server.spec(api, name))))) as model:
            await Scorer(ScoringEntry(), GatewayJudge(model.settings, model)).score(task(3), work(tmp_path))
    prefixes, _, questions = zip(
        *(json.dumps(seen.messages).rpartition(marker) for seen in server.requests), strict=True
    )
    [prefix] = set(prefixes)
    assert server.requests[0].images[0] in prefix
    assert ["Requirement number" in question for question in set(questions)] == [True] * 3
