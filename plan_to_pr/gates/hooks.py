"""Run the repository's commit hooks, found through the user's checkout, as a gate."""

from pathlib import Path

from plan_to_pr.core.text import decode_saved, shorten
from plan_to_pr.gates.builtin.commands import Ran, decide
from plan_to_pr.gates.change import Intent
from plan_to_pr.gates.checked import Checked
from plan_to_pr.gates.keeper import Gatekeeper
from plan_to_pr.gates.suite import Suite
from plan_to_pr.workspace.shell import Outcome, Shell

_RUN_HOOK = '"$0" "$@"'
# A hook that calls `gates run` must not refuse what the approved task asks for.
_RUN_WITH_INTENT = 'PLAN_TO_PR_INTENT="$(cat "$1")" "$0"'
_LONGEST_INTENT = 20_000
_OTHER_SUBJECT = 'Set commit_subject to a form that it takes, such as "feat: {title}".'


def run_hooks(root: Suite, keeper: Gatekeeper, checked: Checked, intent: Intent) -> None:
    for hook in root.shell.worktree.repo.commit_hooks():
        if keeper.posture("hooks") == "off":
            checked.take([keeper.rule("hooks", [])])
            return
        root.announce(f"running the {hook.name} hook")
        is_for_files = hook.name == "pre-commit"
        if is_for_files:
            outcome = _pre_commit(root.shell, hook, checked, intent)
        else:
            outcome = _message_hook(root.shell, hook, checked)
        ruling = keeper.rule("hooks", decide(Ran(hook.name, outcome.passed, outcome.cannot_run)))
        checked.take_command(ruling, hook.name, outcome.log, "" if is_for_files else _OTHER_SUBJECT)
        if checked.blocker:
            return


def _pre_commit(shell: Shell, hook: Path, checked: Checked, intent: Intent) -> Outcome:
    worktree = shell.worktree
    changed = worktree.repo.changed_paths(checked.parent, checked.tree)
    asked = shorten(f"{intent.title}\n\n{intent.description}", _LONGEST_INTENT)
    for _ in range(2):
        before = checked.tree
        outcome = shell.run(_RUN_WITH_INTENT, str(hook), str(_scratch_file(shell, "INTENT", asked)))
        checked.tree = worktree.snapshot(checked.tree, changed)
        worktree.reset(checked.parent, checked.tree)
        # A formatter fails the first time by rewriting files. That needs no model.
        if outcome.passed or checked.tree == before:
            break
    return outcome


def _scratch_file(shell: Shell, name: str, text: str) -> Path:
    file = shell.worktree.scratch / name
    file.parent.mkdir(parents=True, exist_ok=True)
    # A link that a command left there would lead out of the sandbox.
    file.unlink(missing_ok=True)
    file.write_text(text, encoding="utf-8")
    return file


def _message_hook(shell: Shell, hook: Path, checked: Checked) -> Outcome:
    file = _scratch_file(shell, "COMMIT_EDITMSG", checked.message)
    source = ("message",) if hook.name == "prepare-commit-msg" else ()
    outcome = shell.run(_RUN_HOOK, str(hook), str(file), *source)
    if outcome.passed and file.is_file() and not file.is_symlink():
        checked.message = decode_saved(file.read_bytes())
    shell.worktree.reset(checked.parent, checked.tree)
    return outcome
