"""Probes of one call or none: the key, the price, a schema, an image and the dialects."""

import io
import json

import PIL.Image
from jsonschema import ValidationError, validate

from evaluation.messages import Image, Message
from evaluation.words import listed
from harnesses.gateway.call import ModelUnusable, ProviderDown, Request, RequestRefused, Tokens
from harnesses.gateway.doctor.examination import Diagnosis, Examination, note, ok, spoils

_SCHEMA = {
    "type": "object",
    "properties": {"capital": {"type": "string", "enum": ["Lima", "Quito"]}},
    "required": ["capital"],
    "additionalProperties": False,
}
_NO_EYES = "If a harness or a judge must see images, serve a vision model (llama-server: --mmproj)."


async def key(exam: Examination) -> Diagnosis:
    reply = await exam.ask(Request((Message.user("Reply with the one word OK."),)))
    if not reply.message.text.strip():
        if reply.message.truncated:
            return spoils(
                "The server answers, but the reply reached its limit before any text.",
                "Raise max_tokens=, or lower reasoning=.",
            )
        return spoils("The server answers, but its reply has no text.", "Check its chat template and reasoning parser.")
    which = f"The key in {exam.settings.key_env} is accepted" if exam.settings.key_env else "No key is needed"
    return ok(f"{which}. A reply took {reply.seconds:.1f} s.")


async def price(exam: Examination) -> Diagnosis:
    if (rates := exam.settings.price) is None:
        return note(
            "Unknown, so a run reports no cost and cannot limit it.",
            "Give input_price= and output_price=, in US dollars for a million tokens, or price_as=SELLER/MODEL.",
        )
    # From a thousand tokens, since a listed price may be higher for a prompt of a million.
    given, written = (1000 * rates.cost(tokens) for tokens in (Tokens(1000, 0), Tokens(0, 1000)))
    return ok(f"${given:g} for a million input tokens, and ${written:g} for a million output tokens.")


async def schema(exam: Examination) -> Diagnosis:
    # The prompt says nothing of JSON, so a reply that fits is the server's doing.
    reply = await exam.ask(Request((Message.user("What is the capital of Peru?"),), schema=_SCHEMA))
    remedy = "Turn on structured output in the server, if it has it."
    if any("schema" in lost for lost in reply.dropped):
        return note("The server refuses schemas, so the gateway puts them in the prompt.", remedy)
    try:
        validate(json.loads(reply.message.text), _SCHEMA)
    except (ValueError, ValidationError):
        if reply.message.truncated:
            return note("The reply reached its limit before it fitted the schema.", "Raise max_tokens=.")
        return note("The server accepts a schema and does not enforce it.", remedy)
    return ok("The reply fits the schema.")


async def image(exam: Examination) -> Diagnosis:
    PIL.Image.new("RGB", (96, 96), "darkorange").save(picture := io.BytesIO(), "PNG")
    question = Message.user("What colour is this picture? Reply with one word.", Image(picture.getvalue()))
    try:
        reply = await exam.ask(Request((question,)))
    except (ModelUnusable, ProviderDown, RequestRefused) as error:
        return note(exam.words(error), _NO_EYES)
    if any("image" in lost for lost in reply.dropped):
        return note("This model takes no images, so the gateway leaves them out.", _NO_EYES)
    if "orange" in reply.message.text.lower():
        return ok("The model named the picture's colour.")
    return note("The server took a picture, but the model did not name its colour.", _NO_EYES)


async def dialects(exam: Examination) -> Diagnosis:
    # After a colon stands the schema that a dialect was learnt for.
    if names := sorted({name.partition(":")[0] for name in exam.model.dialects.form}):
        return ok(f"The server needs {listed(names, len(names))}. A run adapts by itself, for every harness alike.")
    return ok("None was needed.")
