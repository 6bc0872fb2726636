"""The plug-in API. A harness is `async def run(trial: Trial) -> str`; its options arrive as keywords."""

from evaluation.messages import Image, Message, Text, Tool, ToolCall, ToolResult
from harnesses.gateway.call import BudgetExceeded, ContextOverflow, RequestRefused
from harnesses.trial import Harness, Trial

__all__ = [
    "BudgetExceeded",
    "ContextOverflow",
    "Harness",
    "Image",
    "Message",
    "RequestRefused",
    "Text",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Trial",
]
