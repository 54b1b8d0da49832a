import json

import pytest

from tests.support.replies import edit, file, task, ticket
from tests.support.world import CALC

NEW = file("new.py", "x = 1\n")
MUL = "def mul(a, b):\n    return a * b\n"


def approve_tasks(world, *scripts, **files):
    """One task for each script, which is the replies that it gets in turn."""
    ids = [f"T1.{number}" for number in range(1, len(scripts) + 1)]
    world.approved(ticket("T1", *(task(name, **files) for name in ids)))
    for name, script in zip(ids, scripts, strict=True):
        world.model.will_say(f"code {name}", *script)


def refusals(world, task_id):
    prompts = world.model.prompts(f"code {task_id}")[1:]
    return [prompt.rpartition("None of it was used.")[2] for prompt in prompts]


def test_one_reply_with_every_kind_of_edit(world):
    saved = {
        "crlf.txt": b"a\r\nold\r\nb",
        "bom.txt": b"\xef\xbb\xbfold\nb\n",
        "latin.txt": b"caf\xe9\nold\n",
        "run.sh": b"#!/bin/sh\nold\n",
    }
    world.write(saved)
    (world.repo / "run.sh").chmod(0o755)
    world.commit({**saved, "gone.txt": "gone\n", "a.py": MUL})
    notes = f"```python\nx\n```\n{NEW}<<<DELETE calc.py>>>\n\ttab \r\n"
    reply = (
        f"<think>{NEW}</think>Here it is.\n<<<<FILE notes.md>>>>\n{notes}<<<<END>>>>\n"
        + "".join(edit(path, "old", "new") for path in saved)
        + edit("calc.py", "return a + b  ", "return b + a")
        + edit("calc.py", "def sub(a, b):", "def minus(a, b):")
        + "<<<DROPS sub>>>\n<<<DROPS gone.txt>>>\n<<<DELETE gone.txt>>>\n"
        + "<<<RENAME a.py -> lib/b.py>>>\n<<<PROVES 1 tests/test_calc.py::test_add>>>\n"
    )
    approve_tasks(world, [reply])
    world.run("execute")
    assert world.model.calls.count("code T1.1") == 1
    assert set(world.files()) == {*saved, "README.md", "calc.py", "lib/b.py", "notes.md"}
    for path, before in saved.items():
        assert world.read(path) == before.replace(b"old", b"new")
    assert world.git("ls-tree", world.branch(), "run.sh").startswith("100755")
    assert world.read("notes.md") == notes.encode()
    assert world.read("lib/b.py") == MUL.encode()
    assert world.read("calc.py").decode() == CALC.replace("a + b", "b + a").replace("sub", "minus")
    pull = (world.plan_folder / "prs" / "T1.md").read_text()
    assert "tests/test_calc.py::test_add" in pull.replace("\\", "")
    assert "- `sub`" in pull


REFUSED = {
    "matching": [
        ("<<<FILE b.py>>>\nx = ", "cut off"),
        (edit("calc.py", "(a, b):", "(a):"), "    5| def sub(a, b):"),
        (edit("calc.py", "    return a + c", "x"), "    2|     return a + b"),
        (edit("absent.py", "a", "b"), "absent.py, which does not exist"),
        (file("Calc.py", "x\n"), "only in letter case"),
        (file("build/a.py", "x\n"), "ignored by git"),
    ],
    "paths": [
        (file("ABSOLUTE/a.py", "x\n"), "is absolute"),
        (file("../a.py", "x\n"), "has `..`"),
        (file("link/a.py", "x\n"), "symlink"),
        (file(".git/hooks/pre-commit", "x\n"), "under .git"),
        (file(".plan-to-pr/config.toml", "x\n"), "under .plan-to-pr"),
        (file("README.md", "# Calc\nMore.\n"), "overwrite it blind"),
    ],
    "lost code": [
        (file("calc.py", "# ... rest unchanged ...\n" + MUL), "`# ... rest unchanged ...`"),
        (file("calc.py", CALC.replace("return a - b", "pass")), "empty bodies for sub"),
        (file("calc.py", MUL), "would lose add, sub"),
        ("<<<DELETE calc.py>>>\n", "calc.py would be deleted"),
        ("<<<RENAME calc.py -> c.py>>>\n" + file("c.py", MUL), "c.py would lose add, sub"),
        ("<<<DELETE calc.py>>>\n<<<RENAME README.md -> calc.py>>>\n", "would lose add, sub"),
    ],
}


@pytest.mark.parametrize("kind", REFUSED)
def test_a_refused_reply_writes_nothing_and_the_model_is_told_why(world, kind):
    outside = world.folder / "outside"
    outside.mkdir()
    (world.repo / "link").symlink_to(outside)
    world.git("add", "link")
    world.commit({".gitignore": "build/\n"})
    bad = [NEW + reply.replace("ABSOLUTE", str(outside)) for reply, _ in REFUSED[kind]]
    scripts = [[*bad[2 * n : 2 * n + 2], file(f"ok{n}.py", "x\n")] for n in range(3)]
    approve_tasks(world, *scripts, modify=["calc.py"])
    world.run("execute")
    told = [refusal for n in (1, 2, 3) for refusal in refusals(world, f"T1.{n}")]
    for refusal, (_, reason) in zip(told, REFUSED[kind], strict=True):
        assert reason in refusal
    changed = world.git("diff", "--name-only", "main", world.branch())
    assert changed.split() == ["ok0.py", "ok1.py", "ok2.py"]
    assert not list(outside.iterdir())


def test_both_fallbacks_and_a_later_task_that_drops_earlier_work(world):
    fenced = f"**calc.py**\n```python\n{CALC}{MUL}```\n"
    stale, good = (
        json.dumps({"files": [{"path": "calc.py", "content": content + "ZERO = 0\n"}]})
        for content in (CALC, CALC + MUL)
    )
    approve_tasks(world, [fenced], [stale, good], modify=["calc.py"])
    world.run("execute")
    assert "would lose mul" in refusals(world, "T1.2")[0]
    assert world.read("calc.py").decode() == CALC + MUL + "ZERO = 0\n"


def test_need_shows_tracked_text_files_twice_at_most(world):
    world.commit(
        {"a.txt": "ALPHA\n", "b.txt": "BETA\n", "c.bin": "GAMMA\0", "d": "DELTA\n" * 200_000}
    )
    (world.folder / "private.txt").write_text("EPSILON\n")
    paths = ("b.txt", "c.bin", "d", "absent", "../private.txt", world.folder / "private.txt")
    second = "".join(f"<<<NEED {path}>>>\n" for path in paths)
    guess = file("guess.py", "x\n")
    approve_tasks(world, [f"<<<NEED a.txt>>>\n{guess}", second, "<<<NEED README.md>>>", NEW])
    world.run("execute")
    prompts = world.model.prompts("code T1.1")
    assert ["ALPHA" in prompt for prompt in prompts] == [False, True, True, True]
    assert ["BETA" in prompt for prompt in prompts] == [False, False, True, True]
    assert "twice a task at most" in prompts[3]
    assert not any(word in world.model.all_prompts() for word in ("GAMMA", "DELTA", "EPSILON"))
    assert world.git("diff", "--name-only", "main", world.branch()) == "new.py"


@pytest.mark.parametrize(
    ("reply", "code", "calls", "said"),
    [
        (file("calc.py", CALC), 1, 3, "changes nothing"),
        ("<<<NO-CHANGE>>>\nadd already does it.", 0, 1, "add already does it."),
    ],
    ids=["same content", "NO-CHANGE"],
)
def test_a_reply_that_changes_nothing_gives_no_commit_or_pr(world, reply, code, calls, said):
    approve_tasks(world, [reply], modify=["calc.py"])
    assert said in world.run("execute", expect=code).text
    assert world.model.calls.count("code T1.1") == calls
    assert world.git("log", "--branches", "--format=%h", "--grep=Plan-To-PR-Task") == ""
    assert not (world.plan_folder / "prs" / "T1.md").exists()
