"""Finding objects by name: OWL-ViT, or the vision endpoint."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from PIL import Image
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from mcp_tools.backends.choice import local_name
from mcp_tools.backends.pytorch import pretrained, running
from mcp_tools.backends.vision import ask, vision_backend, vision_choice
from mcp_tools.core.errors import ToolError
from mcp_tools.core.settings import ToolSettings

OWLVIT = "google/owlvit-base-patch32"
# OWL-ViT's scores are low and vary with the words, so a named object is judged mostly against its best match.
MIN_SCORE, MIN_SHARE_OF_BEST = 0.03, 0.35
MIN_UNNAMED_SCORE = 0.2
MAX_OVERLAP = 0.7
COCO_CLASSES = (
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,stop sign,parking meter,"
    "bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,backpack,umbrella,handbag,tie,suitcase,frisbee,"
    "skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,tennis racket,bottle,wine glass,"
    "cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake,chair,couch,"
    "potted plant,bed,dining table,toilet,tv,laptop,computer mouse,remote control,keyboard,cell phone,microwave,oven,"
    "toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,hair dryer,toothbrush"
)
_FIND = (
    "Find {what} in the image. Reply with only a JSON list, [] if there is none, of "
    '{{"label": name, "box": [x1, y1, x2, y2], "confidence": 0 to 1}}. '
    "Coordinates run from 0 at the left or top edge to 1000 at the right or bottom edge."
)


@dataclass(frozen=True)
class Detection:
    label: str
    box: tuple[int, int, int, int]
    score: float

    def __str__(self) -> str:
        return f"{self.box}, score {round(100 * self.score)}"


class _Reported(BaseModel):
    label: str
    box: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    confidence: Annotated[float, Field(ge=0, le=100)]


def detector(settings: ToolSettings) -> str | None:
    """The local model that finds objects, or None if the endpoint does."""
    choice = vision_choice(settings)
    return choice.detector or (OWLVIT if choice.local else None)


def detection_backend(settings: ToolSettings) -> str:
    return local_name(model) if (model := detector(settings)) else vision_backend(settings)


def find(settings: ToolSettings, image: Image.Image, description: str) -> list[Detection]:
    """What fits the description, the best first."""
    if not (model := detector(settings)):
        return _endpoint(settings, image, f'every "{description}"')
    found = _owlvit(model, image, [description], MIN_SCORE)
    return [each for each in found if each.score >= MIN_SHARE_OF_BEST * found[0].score]


def find_common_objects(settings: ToolSettings, image: Image.Image) -> list[Detection]:
    if not (model := detector(settings)):
        return _endpoint(settings, image, "the main objects, at most 15,")
    return _owlvit(model, image, COCO_CLASSES.split(","), MIN_UNNAMED_SCORE)


def _owlvit(model: str, image: Image.Image, labels: list[str], min_score: float) -> list[Detection]:
    processor, network = pretrained("AutoModelForZeroShotObjectDetection", model)
    with running():
        queries = [_caption(label) for label in labels]
        inputs = processor(text=[queries], images=image, truncation=True, return_tensors="pt")
        outputs = network(**inputs.to(network.device, network.dtype))
        outputs.pred_boxes = outputs.pred_boxes.float()
        sizes = [(image.height, image.width)]
        found = processor.post_process_grounded_object_detection(outputs, threshold=min_score, target_sizes=sizes)[0]
    rows = zip(*(found[key].tolist() for key in ("labels", "boxes", "scores")), strict=True)
    kept: list[Detection] = []
    for candidate in _ranked(Detection(labels[label], _within(image, box), score) for label, box, score in rows):
        if not any(_same_object(candidate, better) for better in kept):
            kept.append(candidate)
    return kept


def _caption(label: str) -> str:
    """OWL-ViT learnt from captions, and scores a bare noun several times lower."""
    return f"a photo of {label}" if label.lower().startswith(("a ", "an ", "the ")) else f"a photo of a {label}"


def _same_object(one: Detection, other: Detection) -> bool:
    """A box on most of another of its label is a part of it. With two labels, each must cover most of the other."""
    a, b = one.box, other.box
    shared = _area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))
    return shared > MAX_OVERLAP * (min if one.label == other.label else max)(_area(a), _area(b))


def _endpoint(settings: ToolSettings, image: Image.Image, what: str) -> list[Detection]:
    reply = ask(settings, image, _FIND.format(what=what))
    try:
        reported = TypeAdapter(list[_Reported]).validate_json(reply[reply.find("[") : reply.rfind("]") + 1])
    except ValidationError:
        raise ToolError(f"The vision model gave no boxes. It said: {reply[:300]}") from None
    found = []
    for each in reported:
        box = (value * side / 1000 for value, side in zip(each.box, image.size * 2, strict=True))
        score = each.confidence / 100 if each.confidence > 1 else each.confidence
        found.append(Detection(each.label, _within(image, box), score))
    return _ranked(found)


def _within(image: Image.Image, box: Iterable[float]) -> tuple[int, int, int, int]:
    x1, y1, x2, y2 = (min(max(round(value), 0), side) for value, side in zip(box, image.size * 2, strict=True))
    return x1, y1, x2, y2


def _ranked(found: Iterable[Detection]) -> list[Detection]:
    return sorted((each for each in found if _area(each.box)), key=lambda each: -each.score)


def _area(box: tuple[int, int, int, int]) -> int:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)
