"""The plug-in API. A harness is `async def run(trial: Trial) -> str`; its options arrive as keywords."""

from harnesses import import_guard

import_guard.refuse_shadows()

from evaluation.messages import Image, Message, Text, Tool, ToolCall, ToolResult
from harnesses.gateway.call import BudgetExceeded, ContextOverflow, RequestRefused
from harnesses.traits import uses_review
from harnesses.trial import Finding, Harness, Trial

__all__ = [
    "BudgetExceeded",
    "ContextOverflow",
    "Finding",
    "Harness",
    "Image",
    "Message",
    "RequestRefused",
    "Text",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Trial",
    "uses_review",
]
