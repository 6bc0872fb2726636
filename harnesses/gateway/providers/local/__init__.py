"""Models that run on this machine, in llama.cpp."""

from harnesses.gateway.providers.local.provider import LocalProvider
from harnesses.gateway.providers.local.server import serve

__all__ = ["LocalProvider", "serve"]
