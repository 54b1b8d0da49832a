"""Commit hooks run as a gate, and at no other time."""

from tests.repos.helpers import script
from tests.support.replies import file


def hook(world, name, body):
    script(world.repo / ".git/hooks" / name, body)


def test_a_failing_hook_is_a_failed_gate_that_gets_a_repair(world):
    hook(world, "pre-commit", "! git diff --cached | grep T1.1 || { echo NO-IDS; exit 1; }")
    world.approved().model.will_say("repair T1.1", file("new.py", "# mended\n"))
    world.run("execute")
    assert "NO-IDS" in world.model.prompts("repair T1.1")[0]
    assert world.read("new.py") == b"# mended\n"


def test_a_formatting_hook_costs_no_call_and_changes_only_the_tasks_files(world):
    rewrite = "echo '# tidy' | tee -a calc.py >> new.py; exit 1"
    is_told = 'echo "$PLAN_TO_PR_INTENT" | grep -q "^Do T1.1"'
    script(world.repo / "tools/pre-commit", f"grep -q tidy new.py || {{ {rewrite}; }}; {is_told}")
    world.git("config", "core.hooksPath", "tools")
    world.approved().run("execute")
    assert world.read("new.py") == b"# T1.1\n# tidy\n"
    assert world.git("diff", "--name-only", "main", world.branch()) == "new.py"
    assert world.model.calls == ["plan", "discover T1", "code T1.1"]


def test_a_refused_message_names_the_setting_and_keeps_the_reply(world):
    hook(world, "commit-msg", 'grep -q "^feat: " "$1"')
    assert "commit_subject" in world.approved().run("execute", expect=1).err
    world.configure(commit_subject="feat: {title}")
    world.run("execute")
    assert world.git("log", "-1", "--format=%s", world.branch()) == "feat: Do T1.1"
    assert world.model.calls == ["plan", "discover T1", "code T1.1"]


def test_our_own_git_calls_run_no_hook(world):
    origin, ran = world.add_origin(), world.folder / "ran"
    for name in ("post-checkout", "reference-transaction", "post-index-change", "pre-push"):
        hook(world, name, f"echo {name} >> {ran}")
    world.configure(forge__push="true")
    world.approved().run("execute")
    assert world.git("show", f"{world.branch()}:new.py", cwd=origin) == "# T1.1"
    assert not ran.exists()
    world.git("branch", "by-hand")
    assert "reference-transaction" in ran.read_text()
