"""A user's machine in a temporary folder: a home, a real git repository and a scripted model."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support import replies
from tests.support.scripted_model import ScriptedModel

CALC = "def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n"
STARTING_FILES = {"README.md": "# Calc\n", "calc.py": CALC}


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


class World:
    def __init__(self, folder, launcher):
        self.folder, self._launcher = folder, launcher
        self.home, self.repo = folder / "home", folder / "repo"
        self.model = ScriptedModel(folder / "model")
        # Nothing is inherited, so no real key or config can reach a test.
        self.env = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(folder),
            "PLAN_TO_PR_MODEL__PROVIDER": "command",
            "PLAN_TO_PR_MODEL__COMMAND": json.dumps([str(self.model.program)]),
        }

    def create(self):
        for folder in (self.home, self.repo, self.folder / "tmp"):
            folder.mkdir(parents=True)
        identity = "[user]\nname = Test User\nemail = test@example.invalid\n"
        (self.home / ".gitconfig").write_text(identity + "[init]\ndefaultBranch = main\n")
        self.model.install()
        self.git("init", "--template=")
        self.commit(STARTING_FILES)
        return self

    # The product

    def run(self, *args, expect=0, env=None, cwd=None, stdin=b"", steps=None, fault=None):
        """`expect=None` takes any exit code. In `env`, None unsets a variable. See faults.py."""
        streams = {name: self.folder / name for name in ("stdin", "stdout", "stderr")}
        for name, path in streams.items():
            path.write_bytes(stdin if name == "stdin" else b"")
        job = {"args": list(args), "env": self.environment(env), "cwd": cwd or self.repo}
        job |= {"steps": steps, "fault": fault, **streams}
        print(json.dumps(job, default=str), file=self._launcher.stdin, flush=True)
        code = int(self._launcher.stdout.readline())
        result = Result(code, streams["stdout"].read_text(), streams["stderr"].read_text())
        if code == 70:
            result.err += "".join(log.read_text() for log in self.folder.glob("tmp/*.log"))
        assert expect in (None, code), f"{args} exited {code}, not {expect}:\n{result.text}"
        return result

    def start(self, *args, env=None, **options):
        """The installed program, left running. For signals, terminals and two runs at once."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
        command = ["plan-to-pr", *args]
        return subprocess.Popen(command, cwd=self.repo, env=self.environment(env), **options)

    def environment(self, extra=None):
        return {k: str(v) for k, v in {**self.env, **(extra or {})}.items() if v is not None}

    def configure(self, **settings):
        """As variables: `configure(checks__test="true")`."""
        self.env |= {f"PLAN_TO_PR_{name.upper()}": value for name, value in settings.items()}

    def planned(self, *tickets, request="Add a feature"):
        """Each task is scripted to write the files that it creates."""
        tickets = tickets or [replies.ticket("T1", replies.task("T1.1", create=["new.py"]))]
        self.model.will_say("plan", replies.plan(*tickets))
        for task in (task for ticket in tickets for task in ticket["tasks"]):
            files = [replies.file(path, f"# {task['id']}\n") for path in task.get("create", [])]
            self.model.will_say(f"code {task['id']}", "".join(files))
        self.plan_id = self.run("plan", request, "--json").json["plan"]["id"]
        return self

    def approved(self, *tickets, **options):
        self.planned(*tickets, **options).run("approve", "--yes")
        return self

    def report(self):
        return self.run("show", "--json").json["plan"]

    @property
    def plan_folder(self):
        return self.repo / ".plan-to-pr" / "plans" / self.plan_id

    def state(self, name):
        return json.loads((self.plan_folder / name).read_text())

    def edit_plan(self, change):
        plan = self.state("plan.json")
        change(plan)
        (self.plan_folder / "plan.json").write_text(json.dumps(plan))

    # Git

    def git(self, *args, cwd=None, raw=False):
        done = subprocess.run(
            ["git", *map(str, args)],
            cwd=cwd or self.repo,
            env=self.environment(),
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout if raw else done.stdout.decode().strip()

    def write(self, files):
        for name, content in files.items():
            path = self.repo / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, message="Change files"):
        self.write(files)
        self.git("add", "--force", "--", *files)
        self.git("commit", "--quiet", "--no-verify", "--message", message)

    def add_origin(self):
        origin = self.folder / "origin.git"
        self.git("init", "--bare", "--template=", origin)
        self.git("remote", "add", "origin", origin)
        self.git("push", "origin", "main")
        return origin

    def branch(self, ticket_id="T1"):
        return self.state("execution.json")["tickets"][ticket_id]["branch"]

    def read(self, path, ticket_id="T1"):
        """The file's bytes on that ticket's branch."""
        return self.git("show", f"{self.branch(ticket_id)}:{path}", raw=True)

    def files(self, ticket_id="T1"):
        return self.git("ls-tree", "-r", "--name-only", self.branch(ticket_id)).splitlines()

    def committed_tasks(self, ticket_id="T1", base="main"):
        """The task trailer of each commit, oldest first; empty for a commit with none."""
        layout = "--format=[%(trailers:key=Plan-To-PR-Task,valueonly,separator=%x2C)]"
        lines = self.git("log", "--reverse", layout, f"{base}..{self.branch(ticket_id)}")
        return [line.strip("[]") for line in lines.splitlines()]
