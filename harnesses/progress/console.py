"""A console that prints users' text as it is."""

from typing import Any

from rich.console import Console


def plain_console(**options: Any) -> Console:
    """Rich would otherwise read `[red]` as markup and `:x:` as an emoji, and colour numbers."""
    return Console(markup=False, highlight=False, emoji=False, **options)
