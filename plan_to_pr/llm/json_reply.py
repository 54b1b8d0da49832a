"""Read a plan or a discovery out of a reply."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.validation import describe_invalid
from plan_to_pr.llm import json_text
from plan_to_pr.llm.fences import fenced_blocks
from plan_to_pr.llm.reply import reply_body

Shape = TypeVar("Shape", bound=BaseModel)

_OPENING = re.compile(r"(?m)^[ \t]{0,8}<<<JSON>>>")
_CLOSING = re.compile(r"(?m)<<<END>>>[ \t\r]{0,8}$")
_MOST_CANDIDATES = 100
_PORTABLE_KEYWORDS = ("type", "properties", "items", "anyOf")
CUT_OFF = "The reply is cut off: its JSON never closes. Send all of it, with shorter texts."


def parse_json_reply(reply: str, shape: type[Shape]) -> Shape:
    body = reply_body(reply)
    opening = _OPENING.search(body)
    if opening and not _CLOSING.search(body, opening.end()):
        # Whatever came before is not the answer, and must not stand in for a cut-off one.
        body = body[opening.end() :]
    objects = list(islice(json_text.balanced_objects(body), _MOST_CANDIDATES))
    invalid: dict[int, str] = {}
    unparsed: dict[int, str] = {}
    for candidate in _candidates(body, [found for found in objects if found]):
        try:
            data = json_text.loads(candidate)
            if isinstance(data, dict) and data.keys() & shape.model_fields.keys():
                return shape.model_validate(data)
            keys = ", ".join(shape.model_fields)
            invalid.setdefault(len(candidate), f"it must be an object with the keys {keys}")
        except ValidationError as error:
            invalid.setdefault(len(candidate), describe_invalid(error))
        except ValueError as error:
            if candidate.lstrip().startswith("{"):
                unparsed.setdefault(len(candidate), str(error))
    if None in objects:
        raise UnusableReply(CUT_OFF)
    if invalid:
        raise UnusableReply(f"The JSON has the wrong shape: {invalid[max(invalid)]}.")
    if unparsed:
        raise UnusableReply(f"The JSON does not parse: {unparsed[max(unparsed)]}.")
    raise UnusableReply("The reply holds no JSON object.")


def _candidates(body: str, objects: list[str]) -> Iterator[str]:
    if (opening := _OPENING.search(body)) and (closing := _CLOSING.search(body, opening.end())):
        yield body[opening.end() : closing.start()]
    yield from (b.content for b in islice(fenced_blocks(body), _MOST_CANDIDATES) if b.closed)
    yield body
    yield from objects
    yield from map(json_text.repaired, objects)


def portable_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """The subset that Gemini, llama.cpp and OpenAI's strict mode all take."""
    schema = shape.model_json_schema()

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return plain(schema["$defs"][node["$ref"].rpartition("/")[2]])
        kept = {key: node[key] for key in _PORTABLE_KEYWORDS if key in node}
        if "properties" in kept:
            kept["properties"] = {name: plain(p) for name, p in kept["properties"].items()}
            kept |= {"required": list(kept["properties"]), "additionalProperties": False}
        if "items" in kept:
            kept["items"] = plain(kept["items"])
        if "anyOf" in kept:
            kept["anyOf"] = [plain(option) for option in kept["anyOf"]]
        return kept

    return plain(schema)
