from xml.etree import ElementTree

import pytest

from tests.harness.hooks import GATES


@pytest.mark.parametrize(
    ("runner", "text", "code", "problem"),
    [
        ("a.sh", "echo no DROP >&2", 2, "exit 0, expected 2"),
        ("a.sh", "echo other >&2; exit 2", 2, "stderr lacks 'no DROP'"),
        ("a.sh", "echo 'no DROP' )", 2, "crashed"),
        ("a.py", "print('no DROP', missing)", 1, "crashed"),
        ("a.sh", "sleep 100", 2, "ended after"),
        ("a.sh", "#!/no/such/shell", 2, "cannot be started"),
    ],
)
def test_only_a_real_block_is_green(hooks, runner, text, code, problem):
    hooks.gate("g", runner, text + "\n", timeout_seconds=0.2 if "sleep" in text else 60)
    hooks.case("g/blocks", exit=code, stderr="no DROP", reason="Tables hold people's data.")
    out = hooks.run("test", expect=1).out
    assert problem in out
    assert "Tables hold people's data." in out


def test_fixtures_setup_and_arguments_reach_a_runner_that_has_no_keys(hooks):
    script = 'cat "$1" seed; echo "[$API_TOKEN]"\n'
    script += 'touch ~/log "$(dirname "$0")/log" "$CLAUDE_PROJECT_DIR/x"'
    hooks.gate("g", "my hooks/a.sh", script)
    fixtures = {"tree/seed": "seed", "more.sh": "printf ling >> seed"}
    hooks.world.write({f"{GATES}/fixtures/{name}": text for name, text in fixtures.items()})
    facts = {"fixture": "tree\nmore.sh", "setup": "printf 'a ' > 'a; b'", "arg": "${CASE_DIR}/a; b"}
    hooks.case("g/with a space", **facts, stdout="a seedling[]")
    before = hooks.snapshot()
    assert "1 green" in hooks.run("test", env={"API_TOKEN": "x" * 20}).out
    assert hooks.snapshot() == before
    assert not (hooks.world.home / "log").exists()
    assert not list(hooks.world.folder.glob("tmp/*"))


def test_cases_run_at_the_same_time(hooks):
    hooks.gate(
        "g", "a.sh", 'touch "$MEET/$1"; until [ -e "$MEET/a" -a -e "$MEET/b" ]; do sleep .01; done'
    )
    hooks.case("g/a", arg="a")
    hooks.case("g/b", arg="b")
    assert "2 green" in hooks.run("test", "--jobs", "2", env={"MEET": hooks.world.home}).out


def test_junit_tells_green_red_and_untested_apart(hooks):
    hooks.no_drop().gate("idle", "idle.sh", "")
    hooks.case("no-drop/bad setup", setup="printf '<\\033\\0' >&2; false; true")
    hooks.run("test", "--junit", "out/junit.xml", expect=1)
    cases = ElementTree.parse(hooks.root / "out/junit.xml").iter("testcase")
    assert {case.get("name"): [child.get("message") for child in case] for case in cases} == {
        "allows": [],
        "blocks": [],
        "bad setup": ["setup failed: exit 1"],
        "(no case)": ["the gate has no case"],
    }
    assert "1 green" in hooks.run("test", "no-drop/blocks").out
    assert "nothing was tested" in hooks.run("test", "idle", expect=1).err
    assert "Did you mean no-drop?" in hooks.run("test", "nodrop", expect=2).err


def test_files_saved_on_windows_work(hooks):
    hooks.no_drop(posture="Block").case("no-drop/allows", setup="true\ntrue")
    for path in (hooks.root / GATES).rglob("*"):
        if path.is_file():
            path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    reason = hooks.root / GATES / "cases/no-drop/blocks/reason"
    reason.rename(reason.with_name("Reason.txt"))
    assert "2 green" in hooks.run("test").out
