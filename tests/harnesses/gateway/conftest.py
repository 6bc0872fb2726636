import asyncio
from contextlib import AsyncExitStack

import pytest

from harnesses.gateway.call import BudgetExceeded
from harnesses.gateway.endpoint.app import model_app
from harnesses.gateway.model import Model
from tests.support.gateway import TOKEN, serving, settings
from tests.support.model_server import ModelServer


@pytest.fixture(scope="module")
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
async def connect():
    """Makes a `Model` from a spec, and closes it after the test."""
    models = []

    def make(spec, gate=None):
        models.append(Model(settings(spec), gate))
        return models[-1]

    yield make
    for model in models:
        await model.aclose()


class Door:
    """One trial's side of the endpoint: a model, a budget of calls, and a record."""

    def __init__(self, model, budget):
        self.model = model
        self.budget = budget
        self.running = True
        self.hold = lambda: asyncio.sleep(0)
        self.requests = []
        self.completions = []

    def authorize(self, token):
        return self.chat if token == TOKEN and self.running else None

    async def chat(self, request):
        self.requests.append(request)
        await self.hold()
        if len(self.requests) > self.budget:
            raise BudgetExceeded(f"The trial has used its {self.budget} model calls.")
        self.completions.append(await self.model.complete(request))
        return self.completions[-1]


@pytest.fixture
async def open_door(server, connect):
    """Serves the endpoint in front of the scripted server, which is then called in the format `api`."""
    async with AsyncExitStack() as stack:

        async def make(api="chat", budget=50, keep_alive=60, **options):
            door = Door(connect(server.spec(api, **options)), budget)
            door.origin = await stack.enter_async_context(serving(model_app(door.authorize, keep_alive=keep_alive)))
            return door

        yield make
