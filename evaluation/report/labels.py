"""A stored run may have a harness whose label holds a password, which no report may show."""

import json
from collections.abc import Iterable, Mapping
from itertools import count
from typing import TypeVar

from pydantic import BaseModel

from mcp_tools.core.secrets import hide_passwords

Labelled = TypeVar("Labelled", bound=BaseModel)


def hidden_labels(labels: Iterable[str]) -> dict[str, str]:
    """What to show for each label that holds one. Two that differ only in their passwords stay apart."""
    shown = {label: label for label in labels}
    for label in shown:
        if (hidden := hide_passwords(label)) != label:
            names = (f"{hidden} ({number})" if number > 1 else hidden for number in count(1))
            shown[label] = next(name for name in names if name not in shown.values())
    return {label: name for label, name in shown.items() if name != label}


def relabelled(record: Labelled, labels: Mapping[str, str]) -> Labelled:
    text = json.dumps(record.model_dump(mode="json"))
    for old, new in labels.items():
        text = text.replace(json.dumps(old), json.dumps(new))
    return record.model_validate_json(text)
