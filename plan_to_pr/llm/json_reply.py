"""Read a plan or a discovery out of a reply."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.validation import describe_invalid
from plan_to_pr.llm.fences import fenced_blocks
from plan_to_pr.llm.json_text import JsonReader
from plan_to_pr.llm.reply import reply_body

Shape = TypeVar("Shape", bound=BaseModel)

_OPENING = re.compile(r"(?m)^[ \t]{0,8}<<<JSON>>>")
_CLOSING = re.compile(r"(?m)<<<END>>>[ \t\r]{0,8}$")
_MOST_CANDIDATES = 100
_PORTABLE_KEYWORDS = ("type", "properties", "items", "anyOf")
CUT_OFF = "The reply is cut off: its JSON never closes. Send all of it, with shorter texts."


def parse_json_reply(reply: str, shape: type[Shape]) -> Shape:
    reader = JsonReader()
    body, marked = _answer_in(reply_body(reply))
    objects = list(islice(reader.outermost_objects(body), _MOST_CANDIDATES))
    closed = [found.text for found in objects if found.closed]
    unclosed = [found.text for found in objects if not found.closed]
    if not marked and any(_first_key(text) in shape.model_fields for text in unclosed):
        # A draft or an example that came before it must not stand in for it.
        raise UnusableReply(CUT_OFF)
    invalid: dict[int, str] = {}
    unparsed: dict[int, str] = {}
    for candidate in _candidates(marked, body, chain(closed, map(reader.repaired, closed))):
        try:
            data = reader.loads(candidate)
            if data.keys() & shape.model_fields.keys():
                return shape.model_validate(data)
            keys = ", ".join(shape.model_fields)
            invalid.setdefault(len(candidate), f"it must be an object with the keys {keys}")
        except ValidationError as error:
            invalid.setdefault(len(candidate), describe_invalid(error))
        except ValueError as error:
            unparsed.setdefault(len(candidate), str(error))
    if unclosed:
        raise UnusableReply(CUT_OFF)
    # The longest candidate is the one that was meant, and its repair may be a little shorter.
    if invalid and 2 * max(invalid) >= max(unparsed, default=0):
        raise UnusableReply(f"The JSON has the wrong shape: {invalid[max(invalid)]}.")
    if unparsed:
        raise UnusableReply(f"The JSON does not parse: {unparsed[max(unparsed)]}.")
    raise UnusableReply("The reply holds no JSON object.")


def _answer_in(body: str) -> tuple[str, str]:
    """What follows the opening marker, and what stands between the two, if they are there."""
    opening = _OPENING.search(body)
    # In a reply that is bare JSON, a marker can only be part of a string.
    if not opening or _is_one_object(body):
        return body, ""
    closing = _CLOSING.search(body, opening.end())
    # Whatever came before is not the answer, and must not stand in for a faulty one.
    return body[opening.end() :], body[opening.end() : closing.start()] if closing else ""


def _is_one_object(body: str) -> bool:
    first = next(JsonReader().outermost_objects(body), None) if body.startswith("{") else None
    return first is not None and first.closed and first.text == body.rstrip()


def _first_key(text: str) -> str:
    key = re.match(r"""\{\s*+["']?(\w*+)""", text)
    return key[1] if key else ""


def _candidates(marked: str, body: str, objects: Iterator[str]) -> Iterator[str]:
    fenced = (b.content for b in islice(fenced_blocks(body), _MOST_CANDIDATES) if b.closed)
    tried = set()
    for text in map(str.strip, chain([marked], fenced, [body], objects)):
        if text.startswith("{") and text not in tried:
            tried.add(text)
            yield text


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
