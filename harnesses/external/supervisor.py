"""Moved to mcp_tools.sandbox.programs."""

from mcp_tools.sandbox.programs import NotStarted

__all__ = ["NotStarted"]
