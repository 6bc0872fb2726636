"""The names of `mcp_tools.core.secrets`, for the modules that import them from here."""

from mcp_tools.core.secrets import Secrets, guard, guard_passwords, hide_passwords, passwords, scrub

__all__ = ["Secrets", "guard", "guard_passwords", "hide_passwords", "passwords", "scrub"]
