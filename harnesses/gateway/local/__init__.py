"""Models that run on this machine, in llama.cpp."""

from harnesses.gateway.local.provider import LocalProvider
from harnesses.gateway.local.server import serve

__all__ = ["LocalProvider", "serve"]
