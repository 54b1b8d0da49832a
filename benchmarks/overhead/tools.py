"""How each tool is run, and what the model says to it."""

import json
import os
import re
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from benchmarks.overhead.projects import Edit
from benchmarks.overhead.rig import Cost, FailedRun, Rig
from benchmarks.overhead.server import Json, Script, prompt_of

# A name that all three know, so that each looks up its price as it would in real use.
MODEL, WINDOW, LONGEST_REPLY = "gpt-4o", 128_000, 16_384
_LITELLM_OFFLINE = {
    f"LITELLM_LOCAL_{table}": "True"
    for table in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "BLOG_POSTS")
}
Tickets = Sequence[Sequence[Edit]]


@dataclass(frozen=True)
class Tool(ABC):
    name: ClassVar[str]
    program: ClassVar[str]
    rig: Rig
    venv: Path
    variables: dict[str, str] = field(default_factory=dict)

    def run(self, folder: Path, *args: str) -> tuple[Cost, str]:
        programs = self.venv / "bin"
        variables = {"PATH": f"{programs}:{os.environ['PATH']}", **self.prepare(), **self.variables}
        return self.rig.measure([str(programs / self.program), *args], folder, variables)

    @abstractmethod
    def prepare(self) -> dict[str, str]:
        """The variables that it needs."""

    @abstractmethod
    def make(self, folder: Path, edit: Edit) -> Cost:
        """From the request to a commit, which is verified. The checkout ends as it began."""


class PlanToPr(Tool):
    name = program = "plan-to-pr"

    def prepare(self) -> dict[str, str]:
        model = {"PROVIDER": "openai", "NAME": MODEL, "CONTEXT_TOKENS": str(WINDOW)}
        model["MAX_OUTPUT_TOKENS"] = str(LONGEST_REPLY)
        return {f"PLAN_TO_PR_MODEL__{key}": value for key, value in model.items()}

    def with_test_command(self, command: str) -> "PlanToPr":
        return PlanToPr(self.rig, self.venv, {"PLAN_TO_PR_CHECKS__TEST": command})

    def make(self, folder: Path, edit: Edit) -> Cost:
        return self.deliver(folder, [[edit]])

    def deliver(self, folder: Path, tickets: Tickets) -> Cost:
        return self.approved(folder, tickets).then(self.execute(folder, tickets))

    def approved(self, folder: Path, tickets: Tickets) -> Cost:
        self.rig.server.play(_script(tickets))
        planning, _ = self.run(folder, "plan", tickets[0][0].request)
        return planning.then(self.run(folder, "approve", "--yes")[0])

    def execute(self, folder: Path, tickets: Tickets, *flags: str, delay: float = 0) -> Cost:
        self.rig.server.play(_script(tickets), delay)
        cost, _ = self.run(folder, "execute", *flags)
        plan = json.loads(self.run(folder, "show", "--json")[1])["plan"]
        wants_tests = self.variables.get("PLAN_TO_PR_CHECKS__TEST") != ""
        for report, edits in zip(plan["tickets"], tickets, strict=True):
            verdicts = {check["gate"]: check["result"] for check in report["tasks"][0]["checks"]}
            if report["state"] != "in review" or wants_tests != (verdicts.get("test") == "pass"):
                raise FailedRun(f"{report['id']} is {report['state']}, with {verdicts}.")
            for edit in edits:
                edit.verify(self.rig, folder, "HEAD", report["branch"])
        return cost


class Peer(Tool):
    requirement: ClassVar[str]

    def make(self, folder: Path, edit: Edit) -> Cost:
        base = self.rig.git(folder, "rev-parse", "HEAD").strip()
        self.rig.server.play(lambda request: self.reply(request, edit))
        cost, _ = self.run(folder, "--model", f"openai/{MODEL}", *self.arguments(edit))
        edit.verify(self.rig, folder, base, "HEAD")
        self.rig.git(folder, "reset", "--hard", base)
        return cost

    @abstractmethod
    def arguments(self, edit: Edit) -> list[str]: ...

    @abstractmethod
    def reply(self, request: Json, edit: Edit) -> Json: ...


class Aider(Peer):
    name = program = "aider"
    requirement = "aider-chat==0.86.2"

    def prepare(self) -> dict[str, str]:
        # Without a recent copy of this table, aider downloads one.
        table = self.rig.home / ".aider/caches/model_prices_and_context_window.json"
        table.parent.mkdir(parents=True, exist_ok=True)
        bundled = self.venv.glob(f"lib/*/site-packages/litellm/{table.stem}_backup.json")
        shutil.copyfile(next(bundled), table)
        return _LITELLM_OFFLINE

    def arguments(self, edit: Edit) -> list[str]:
        off = ("analytics", "check-update", "show-release-notes", "detect-urls", "gitignore")
        flags = [f"--no-{name}" for name in off]
        return [*flags, "--yes-always", "--message", edit.request, edit.path]

    def reply(self, request: Json, edit: Edit) -> Json:
        if "SEARCH/REPLACE" not in prompt_of(request):
            return {"content": edit.request}  # The commit's message.
        block = f"<<<<<<< SEARCH\n{edit.find}=======\n{edit.replace}>>>>>>> REPLACE"
        return {"content": f"{edit.path}\n```python\n{block}\n```\n"}


class MiniSweAgent(Peer):
    name, program = "mini-swe-agent", "mini"
    requirement = "mini-swe-agent==2.4.6"

    def prepare(self) -> dict[str, str]:
        return {
            **_LITELLM_OFFLINE,
            "MSWEA_CONFIGURED": "true",
            "MSWEA_COST_TRACKING": "ignore_errors",
        }

    def arguments(self, edit: Edit) -> list[str]:
        return ["--yolo", "--exit-immediately", "--task", edit.request]

    def reply(self, request: Json, edit: Edit) -> Json:
        find, replace = re.sub(r"[][.*]", r"\\\g<0>", edit.find.strip()), edit.replace.strip()
        change = shlex.join(["sed", "-i", f"s/{find}/{replace}/", edit.path])
        commands = [
            shlex.join(["head", "-n", "40", edit.path]),
            f"{change} && {shlex.join(['git', 'commit', '--message', edit.request, edit.path])}",
            "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT",
        ]
        step = sum(message["role"] == "assistant" for message in request["messages"])
        call = {"name": "bash", "arguments": json.dumps({"command": commands[step]})}
        return {"tool_calls": [{"id": f"call{step}", "type": "function", "function": call}]}


PEERS = (Aider, MiniSweAgent)


def _script(tickets: Tickets) -> Script:
    """Plans those tickets, and writes each task when it is asked for."""
    edits = {
        f"T{number}.{step}": edit
        for number, ticket in enumerate(tickets, 1)
        for step, edit in enumerate(ticket, 1)
    }

    def reply(request: Json) -> Json:
        if stage := request.get("response_format", {}).get("json_schema", {}).get("name"):
            return {"content": json.dumps(_plan(edits) if stage == "plan" else {"read": []})}
        edit = edits[re.findall(r"(?m)^(T\d+\.\d+): ", prompt_of(request))[-1]]
        if not edit.find:
            return {"content": f"<<<FILE {edit.path}>>>\n{edit.replace}<<<END>>>\n"}
        pair = f"<<<FIND>>>\n{edit.find}<<<REPLACE>>>\n{edit.replace}"
        return {"content": f"<<<EDIT {edit.path}>>>\n{pair}<<<END>>>\n"}

    return reply


def _plan(edits: dict[str, Edit]) -> Json:
    tickets: dict[str, Json] = {}
    for task_id, edit in edits.items():
        ticket_id, title = task_id.partition(".")[0], edit.request
        new = {"id": ticket_id, "title": title, "acceptance_criteria": [title], "tasks": []}
        task = {"id": task_id, "title": title, "modify" if edit.find else "create": [edit.path]}
        tickets.setdefault(ticket_id, new)["tasks"].append(task)
    return {"title": "A small change", "tickets": list(tickets.values())}
