"""GTA's likeness of two texts: the cosine of their embeddings."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

from evaluation.scoring.work import ScoringError

MODEL = "sentence-transformers/all-mpnet-base-v2"

Embed = Callable[[list[str]], Sequence[Any]]
"""From texts to NumPy vectors of length one."""


def missing_embeddings() -> str | None:
    if find_spec("sentence_transformers"):
        return None
    return "it is scored by similarity, which needs the models extra: pip install 'gta-harness[models]'"


def official_embeddings(texts: list[str]) -> Sequence[Any]:
    return list(_model().encode(texts, normalize_embeddings=True, show_progress_bar=False))


@cache
def _model() -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    return SentenceTransformer(MODEL)


class Similarity:
    """Embeds each text once, and in one batch all the texts that were asked for while the last batch ran."""

    def __init__(self, embed: Embed = official_embeddings) -> None:
        self._embed = embed
        self._vectors: dict[str, Any] = {}
        self._wanted: set[str] = set()
        self._turn = asyncio.Lock()

    async def cosines(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """Floored at 0."""
        if texts := {text for pair in pairs if pair[0] != pair[1] for text in pair}:
            self._wanted |= texts
            async with self._turn:
                if texts - self._vectors.keys():
                    await self._learn(sorted(self._wanted - self._vectors.keys()))
        return [1.0 if a == b else min(max(float(self._vectors[a] @ self._vectors[b]), 0.0), 1.0) for a, b in pairs]

    async def _learn(self, texts: list[str]) -> None:
        try:
            self._vectors.update(zip(texts, await asyncio.to_thread(self._embed, texts), strict=True))
        except Exception as error:
            raise ScoringError(f"The embedding model {MODEL} failed: {error}") from error
