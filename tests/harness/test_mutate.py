import os
import select
import signal

from tests.harness.hooks import NO_DROP, RUNNER, event
from tests.support.tools import require_tool

TRUNCATE = "if [[ $input == *TRUNCATE* ]]; then\n  echo no TRUNCATE >&2\n  exit 2\nfi\n"
ACCEPTED = {"class": "untested", "reason": "No database has it.", "date": "2026-01-02"}


def test_a_well_tested_gate_has_no_survivor_and_its_tree_is_untouched(hooks):
    before = hooks.no_drop().snapshot()
    out = hooks.run("mutate").out
    assert "2 mutants: 2 killed" in out
    assert "Declared survivors: none" in out
    assert hooks.snapshot() == before


def test_planted_a_runner_that_prints_a_failure_and_exits_0(hooks):
    script = 'failed=0\nif [ "$1" = bad ]; then\n  echo FAIL >&2\n  failed=1\nfi\nexit 0\n'
    hooks.gate("g", "a.sh", script)
    hooks.case("g/reports", arg="bad", stderr="FAIL")
    hooks.run("test")
    assert hooks.survivors() == [("flag-zero", "failed=1", 4)]


def test_planted_a_duplicate_check_that_is_always_true(hooks):
    # Whatever gets past the first check passes the second, so the second can never block.
    script = """import sys
if not sys.argv[1].startswith("feat"):
    sys.exit("no type")
if not sys.argv[1].startswith("fe"):
    sys.exit("no prefix")
"""
    hooks.gate("g", "a.py", script)
    hooks.case("g/blocks", arg="stuff", exit=1, stderr="no type")
    hooks.case("g/allows", arg="feat: stuff")
    hooks.run("test")
    assert hooks.survivors() == [("exit-zero", 'sys.exit("no prefix")', 5)]


def test_planted_a_blocking_branch_with_no_case(hooks):
    hooks.no_drop(NO_DROP + TRUNCATE).run("test")
    out = hooks.run("mutate", expect=1).out
    assert f"SURVIVED {RUNNER}:10 exit-zero\n    -  exit 2\n    +  exit 0\n" in out
    assert '"snippet": "exit 2"' in out
    hooks.case("no-drop/truncate", event("TRUNCATE a"), exit=2, stderr="no TRUNCATE")
    assert hooks.survivors(expect=0) == []


def test_a_declaration_follows_its_code_and_no_other(hooks):
    [survivor] = hooks.no_drop(NO_DROP + TRUNCATE).json("mutate", expect=1)["survivors"]
    hooks.save("survivors.json", survivors=[survivor["entry"]])
    assert "reason" in hooks.run("mutate", expect=2).err
    hooks.save("survivors.json", survivors=[survivor["entry"] | ACCEPTED])
    hooks.script(RUNNER, NO_DROP + "\n\n" + TRUNCATE)
    assert "No database has it. (moved from line 10 to line 12)" in hooks.run("mutate").out

    hooks.script(RUNNER, NO_DROP + TRUNCATE.replace("TRUNCATE", "DELETE"))
    out = hooks.run("mutate", expect=1).out
    assert "matches nothing" in out
    assert "SURVIVED" in out


def test_an_entry_without_within_covers_one_line_and_never_passes_to_its_twin(hooks):
    def declared(**place):
        entry = {"runner": RUNNER, "operator": "exit-zero", "snippet": "exit 2", **ACCEPTED}
        hooks.save("survivors.json", survivors=[entry | place])
        return [s["declared"] for s in hooks.json("mutate", expect=1)["survivors"]]

    # The `exit 2` on line 6 is killed; those on lines 10 and 14 survive.
    hooks.no_drop(NO_DROP + TRUNCATE * 2)
    assert declared(line=9) == [True, False]
    assert declared(line=6) == declared() == [False, False]


def test_red_cases_and_missing_cases_are_never_a_pass(hooks):
    hooks.no_drop().gate("idle", "idle.sh", "exit 2\n")
    hooks.gate("ruby", "a.rb", "exit 2\n")
    report = hooks.json("mutate", expect=1)
    assert (report["untested"], list(report["unchecked"])) == (["idle.sh"], ["a.rb"])
    hooks.case("no-drop/allows", event("DROP TABLE b"))
    report = hooks.json("mutate", "no-drop", expect=1)
    assert (report["mutants"], report["red_cases"][0]["case"]) == (0, "no-drop/allows")


def test_a_mutant_that_does_not_parse_is_dropped(hooks):
    # Its `yield` becomes `yield from`, which an async function cannot hold.
    hooks.gate("g", "a.py", "async def f():\n    yield 1\n")
    hooks.case("g/runs")
    report = hooks.json("mutate")
    assert (report["dropped"], report["mutants"], report["killed"]) == (1, 0, 0)


def test_a_hung_mutant_is_counted_apart(hooks):
    hooks.gate("g", "a.sh", 'if [ "$1" = wait ]; then sleep 100; fi\n')
    hooks.case("g/quick", arg="go")
    report = hooks.json("mutate", "--timeout", "0.2")
    assert (report["killed"], [mutant["line"] for mutant in report["hung"]]) == (0, [1])


def test_a_kill_leaves_the_tree_whole_and_no_mutant_running(hooks):
    hooks.gate("g", "a.sh", 'if [ "$1" = wait ]; then exec 3>"$PIPE"; echo >&3; sleep 100; fi\n')
    hooks.case("g/quick", arg="go")
    before, pipe = hooks.snapshot(), hooks.world.folder / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with hooks.world.start("gates", "mutate", "--timeout", "90", env={"PIPE": pipe}) as process:
        assert select.select([reader], [], [], 60)[0]
        assert os.read(reader, 9) == b"\n"
        process.send_signal(signal.SIGKILL)
    # The pipe ends only when the mutant has.
    assert select.select([reader], [], [], 60)[0]
    assert os.read(reader, 9) == b""
    os.close(reader)
    assert hooks.snapshot() == before


def test_sourced_files_are_mutated_and_setup_runs_once(hooks):
    hooks.world.write({"lib/rules.sh": '[ -f "$1" ] && { echo found >&2; exit 2; }\nexit 0\n'})
    script = '. "$CLAUDE_PROJECT_DIR/lib/rules.sh"\n'
    hooks.gate("g", "hooks/a.sh", script, sources=["lib/rules.sh"])
    hooks.case("g/finds", arg="a", setup='touch a; echo >> "$LOG"', exit=2, stderr="found")
    log = hooks.world.folder / "log"
    assert hooks.json("mutate", env={"LOG": log})["killed"] == 2
    assert log.read_text() == "\n"


def test_a_setup_that_records_its_own_path_kills_nothing_by_being_copied(hooks):
    hooks.gate("g", "a.sh", '[ -z "$1" ]; [ -z "$2" ]; grep -qxF "$PWD" here\n')
    hooks.case("g/here", setup="pwd > here")
    assert len(hooks.survivors("--jobs", "2")) == 2


def test_javascript_that_refuses_in_json(hooks):
    require_tool("node", install="apt install nodejs")
    script = """if (process.argv[2] === "bad") console.log(JSON.stringify({decision: "block"}));
if (process.argv[2] === "worse") process.exit(2);
"""
    hooks.gate("g", "a.js", script)
    hooks.case("g/bad", arg="bad", stdout='"block"')
    assert hooks.survivors() == [("exit-zero", "process.exit(2)", 2)]


def test_changed_takes_only_what_the_diff_touches(hooks):
    hooks.no_drop()
    hooks.world.git("add", "--all")
    hooks.world.git("commit", "--message", "Add a gate")
    assert hooks.json("mutate", "--changed")["mutants"] == 0
    hooks.world.commit({RUNNER: NO_DROP + TRUNCATE})
    assert hooks.json("mutate", "--changed", "--base", "HEAD~", expect=1)["mutants"] == 2
    hooks.case("no-drop/new", event("pwd"))
    assert hooks.json("mutate", "--changed", expect=1)["mutants"] == 4
    assert "nowhere" in hooks.run("mutate", "--base", "nowhere", expect=2).err
