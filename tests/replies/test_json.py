import json

import pytest

from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.plan import PlanContent
from plan_to_pr.llm.json_reply import parse_json_reply
from tests.support.replies import plan, task, ticket

PLAN = plan(ticket("T1", task("T1.1", create=["new.py"])), ticket("T2", task("T2.1")))
TEXT = json.dumps(PLAN)
DRAFT = json.dumps(plan(ticket("T9", task("T9.1"))))


def parse(text):
    return parse_json_reply(text, PlanContent)


FORMS = {
    "markers": f"Like {DRAFT}, but:\n<<<JSON>>>\n{TEXT}\n<<<END>>>\nDone.",
    "markers around a fence": f"<<<JSON>>>\n```json\n{TEXT}\n```\n<<<END>>>",
    "markers, mended, after a draft": f"{DRAFT}\n<<<JSON>>>\n{TEXT[:-1]},}}\n<<<END>>>",
    "fence before a loose object": f"Not {DRAFT} but:\n```json\n{TEXT}\n```\n",
    "whole reply": TEXT,
    "BOM and CRLF": "\ufeff" + json.dumps(PLAN, indent=1).replace("\n", "\r\n"),
    "first object that validates": f'Use {{x}} and {{"title": 1}}. It\'s {TEXT}. Or {DRAFT}',
    "think": f"<think>{DRAFT} {{ [</think>\n{TEXT}",
    "trailing commas": TEXT.replace("]", ",]").replace("}", ",}"),
    "comments": TEXT.replace('"tickets"', '// it\'s {\n/* ] */ "tickets"'),
    "Python": repr(PLAN),
    "bare keys": TEXT.replace('"id"', "id"),
    "missing commas": TEXT.replace(", ", "\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_plan(form):
    assert parse(FORMS[form]) == PlanContent.model_validate(PLAN)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\bid\d+\.csv\b", r"\bid\d+\.csv\b"),
        (r"\\d and \d", r"\d and \d"),
        (r"C:\users\files", r"C:\users\files"),
        (r"[\ud800-\udfff]", r"[\ud800-\udfff]"),
        (r"\u00e9 \ud83d\ude00 \"a\"\nb", 'é 😀 "a"\nb'),
        ("a\n<<<JSON>>>\n<<<END>>>\nb", "a\n<<<JSON>>>\n<<<END>>>\nb"),
        ("a, ] // http://x", "a, ] // http://x"),
    ],
)
@pytest.mark.parametrize("ending", ["}", ",}"])
def test_strings_keep_their_meaning(written, meant, ending):
    assert parse(TEXT.replace("Its summary.", written)[:-1] + ending).summary == meant


@pytest.mark.parametrize(
    "before", ["", "<<<JSON>>>\n", "```json\n", f"A draft: {DRAFT}\nBetter:\n"]
)
def test_a_cut_off_plan_is_never_used(before):
    text = json.dumps(PLAN, indent=0)
    for length in range(len('{\n"title"'), len(text)):
        with pytest.raises(UnusableReply, match="cut off"):
            parse(before + text[:length])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n", "empty"),
        ("I cannot help.", "no JSON object"),
        ("<think>" + TEXT, "cut off"),
        ('{"title": "x"}', "tickets: Field required"),
        ('{"steps": []}', "with the keys title"),
        (TEXT.replace("T1 works", 'gives "" if empty'), "does not parse"),
        ('{"title":' + "[" * 64 + "]" * 64 + "}", "depth limit of 64"),
        ('{"title":' + "[" * 63 + "]" * 63 + "}", "wrong shape"),
        ('{"tickets":[' + "1," * 100_000 + "1]}", "100,000 JSON values"),
        (('{"a":[' + "[]" * 5000 + "]}") * 81, "100,000 JSON values"),
        ("é" * 4_000_001, "8 MB reply limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(text, reason):
    with pytest.raises(UnusableReply, match=reason):
        parse(text)
