"""What a model sends, and a plan that a person has edited."""

import json
import os
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from fuzz.target import Target, as_text, saved
from plan_to_pr.core.edits import Replacement, WriteFile
from plan_to_pr.core.errors import UnusableReply, UsageError
from plan_to_pr.core.execution import Execution
from plan_to_pr.core.plan import PlanContent
from plan_to_pr.core.text import printable
from plan_to_pr.llm.code_reply import parse_code_reply
from plan_to_pr.llm.json_reply import parse_json_reply
from plan_to_pr.llm.json_text import JsonReader
from plan_to_pr.llm.markers import file_block
from plan_to_pr.pipeline.pages.plan import plan_page
from plan_to_pr.pipeline.plans.mending import mend
from plan_to_pr.pipeline.plans.plan_check import plan_problems, plan_warnings
from plan_to_pr.state.folder import PLAN, PlanFolder
from plan_to_pr.workspace.changes import resolve_edits
from plan_to_pr.workspace.matching import replace_once

FILES = {
    "a.py": b"def add(a, b):\n    return a + b\n",
    "src/crlf.txt": b"\xef\xbb\xbfone\r\n\ttwo\nthree",
    "latin.txt": b"caf\xe9\n",
    "image.png": b"\x89PNG\0",
}
REPOSITORY = SimpleNamespace(tree=lambda commit: FILES)


def code_reply(data: bytes, root: Path) -> None:
    """Nothing is written yet, and what would be can all be written, inside the repository."""
    if not (root / "link").is_symlink():
        (root / "link").symlink_to(root.parent)
        for path, content in FILES.items():
            saved(root / path, content)
    with suppress(UnusableReply):
        changes = resolve_edits(root, parse_code_reply(as_text(data)).edits)
        after = FILES | {change.path: change.content for change in changes}
        present = {path for path, content in after.items() if content is not None}
        for change in changes:
            assert_inside(change.path)
            assert os.path.realpath(root / change.path) == f"{root}/{change.path}"
            assert change.before == FILES.get(change.path)
        assert not present & {str(folder) for path in present for folder in Path(path).parents}
    assert all((root / path).read_bytes() == content for path, content in FILES.items())


def assert_inside(path: str) -> None:
    parts = path.lower().split("/")
    assert not {"", ".", "..", ".git", ".plan-to-pr"} & set(parts)
    assert all(len(part.encode()) < 256 for part in path.split("/")) and printable(path) == path


def file_content(data: bytes, _: Path) -> None:
    """Any text survives a FILE block. As a JSON string it survives repair, too."""
    text = as_text(data)
    assert parse_code_reply(file_block("a.md", text)).edits == [WriteFile("a.md", text)]
    text = text.replace("\b", "").replace("\f", "")
    reader = JsonReader()
    assert reader.loads(reader.repaired(f"{{text: {json.dumps(text)},}}")) == {"text": text}


def edit(data: bytes, _: Path) -> None:
    """Spacing aside, the result is the file with the found text swapped in one place."""
    text, find, replace, *_ = [*as_text(data).split("====\n"), "", ""]
    with suppress(UnusableReply):
        result = replace_once("a.py", text, Replacement(find, replace))
        text, find, replace, result = ("".join(t.split()) for t in (text, find, replace, result))
        places = (at for at in range(len(text) + 1) if text.startswith(find, at))
        assert any(text[:at] + replace + text[at + len(find) :] == result for at in places)


def plan_reply(data: bytes, _: Path) -> None:
    """Mending loses no task, and what is saved is read back the same."""
    try:
        written = parse_json_reply(as_text(data), PlanContent)
    except UnusableReply:
        return
    plan, _changes = mend(written, FILES, Execution())
    assert sorted(t.id for _, t in plan.tasks()) == sorted(t.id for _, t in written.tasks())
    if passes_the_check(plan):
        assert PlanContent.model_validate_json(plan.model_dump_json()) == plan


def plan_file(data: bytes, root: Path) -> None:
    """Saving it again does not make its approval stale."""
    folder = PlanFolder(saved(root / PLAN.name, data).parent)
    with suppress(UsageError):
        plan = folder.load(PLAN)
        plan_page(plan).encode()
        if passes_the_check(plan):
            folder.save(PLAN, plan)
            assert folder.load(PLAN).sha256() == plan.sha256()


def passes_the_check(plan: PlanContent) -> bool:
    if plan_problems(plan, REPOSITORY, "main", Execution()):
        return False
    plan_warnings(plan)
    assert len(set(plan.ids())) == len(plan.ids())
    for ticket, task in plan.tasks():
        assert [ticket, *plan.ancestors(ticket)][-1].depends_on is None
        for path in [*task.written, *task.uses]:
            assert_inside(path)
    return True


def _ticket(number: int, parent: str | None, **files: list[str]) -> dict[str, object]:
    task = {"id": f"T{number}.1", "title": "Do", "description": "\\d", **files}
    about = {"title": "A", "depends_on": parent, "acceptance_criteria": ["works"]}
    return {"id": f"T{number}", **about, "tasks": [task]}


_TICKETS = [
    _ticket(1, None, create=["b.py"], modify=["a.py"], uses=["src"]),
    _ticket(2, "T1", create=["c.py"], delete=["latin.txt"], uses=["b.py"]),
    _ticket(3, None, create=["migrations/1.py"], uses=["a.py"]),
]
_PLAN = {"title": "A", "summary": "B", "assumptions": ["C"], "tickets": _TICKETS}
_OURS = {"version": 1, "id": "a", "request": "Add", "created_at": "2026-01-01T00:00:00Z"}
_PLACES = {"board": {"provider": "local"}, "forge": {"provider": "local"}}
_PLAN_WORDS = (
    *(
        '"T1"',
        '"T2"',
        '"t3"',
        '"T1.1"',
        '["T3"]',
        '"a.py"',
        '"b.py"',
        '"c.py"',
        '"src/"',
        '"././d"',
    ),
    *('"a.py/b"', '".git/x"', '["b.py","c.py"]', '"create"', '"modify"', '"delete"', '"uses"'),
    *('"./ d"', '"migrations/2.py"', "```json\n", "<<<JSON>>>\n", "<<<END>>>", "//", "/*", "'"),
)
_CODE_SEEDS = (
    "Here.\n<<<FILE b/c.py>>>\nx = 1\n<<<END>>>\n<<<PROVES 1 t.py::a>>>\n<<<DROPS add>>>\n",
    "<<<EDIT src/crlf.txt>>>\n<<<FIND>>>\n  two\n<<<REPLACE>>>\n  2\n<<<END>>>\n",
    "<<<RENAME a.py -> b.py>>>\n<<<DELETE latin.txt>>>\n<<<<FILE latin.txt/d>>>>\n<<<<END>>>>",
    "<think>a</think><<<NEED a.py>>>\n<<<NO-CHANGE>>>\nIt is there.",
    "**latin.txt**\n```text\né\n```\nThen:\n```sh\nls\n```",
    '{"files": [{"path": "b.py", "content": "x\\n"}, {"path": "a.py", "content": ""}]}',
)
_CODE_WORDS = (
    *(f"<<<{word} a.py>>>\n" for word in ("FILE", "EDIT", "DELETE", "NEED", "RENAME b.py ->")),
    *(f"<<<{word}>>>\n" for word in ("FIND", "REPLACE", "END", "END NO-NEWLINE")),
    *(*FILES, "src", "link", "link/", "../", "./", "/", "\\", ".GIT/", "```\n", "~~~\n", "€", "漢"),
)
_EDITS = ("if a:\n\tb\n\tc\n====\n  b\n====\n  if d:\n    e\n", "a = f(1)\nb====\nf(1)\n====\ng\n")

TARGETS = [
    Target(code_reply, _CODE_SEEDS, _CODE_WORDS),
    Target(file_content, _CODE_SEEDS, (*_CODE_WORDS, "\\u", "\\ud83d", "😀", '"', "'")),
    Target(edit, _EDITS, ("====\n", "\n", "\t", "    ", "\f", "b\n", "c")),
    Target(
        plan_reply,
        (json.dumps(_PLAN), f"Here:\n```json\n{_PLAN}\n```", f"<<<JSON>>>\n{_PLAN}\n<<<END>>>"),
        _PLAN_WORDS,
    ),
    Target(
        plan_file,
        (json.dumps({**_OURS, **_PLAN, "base": "main", "destination": _PLACES, "mends": ["M"]}),),
        _PLAN_WORDS,
    ),
]
