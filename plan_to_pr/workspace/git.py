"""The one door to the git program."""

import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from plan_to_pr.core.disk import blame_the_disk
from plan_to_pr.core.errors import Interrupted, PlanToPrError, UsageError
from plan_to_pr.core.process import communicate, pause
from plan_to_pr.core.secrets import redact

# Any other GIT_ variable, as a hook inherits them, would aim our calls at the wrong place.
_KEPT_VARIABLES = (
    *("GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_HTTP", "GIT_PROXY", "GIT_ALLOW_PROTOCOL"),
    *("GIT_CONFIG_", "GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_EXEC_PATH", "GIT_CEILING", "GIT_LFS"),
)
_QUIET_SETTINGS = (
    *("core.fsmonitor=false", "core.quotePath=false", "core.safecrlf=false", "color.ui=false"),
    *("gc.auto=0", "maintenance.auto=false", "submodule.recurse=false", "log.showSignature=false"),
    *("i18n.commitEncoding=UTF-8", "i18n.logOutputEncoding=UTF-8", "trailer.separators=:"),
)
_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}


class GitFailed(PlanToPrError):
    """Stops the run, and counts as no task's failure."""


class GitKilled(GitFailed):
    """Callers read a failure as "no", which a git that was killed has not said."""


class Started(NamedTuple):
    process: subprocess.Popen[bytes]
    # GitPython ends the process once this is dropped.
    handle: object


@dataclass(frozen=True)
class GitResult:
    code: int
    stdout: bytes
    stderr: str

    @property
    def text(self) -> str:
        return os.fsdecode(self.stdout).removesuffix("\n")


@dataclass(frozen=True)
class Login:
    """The forge's token, for git to use with one server."""

    server: str
    variable: str
    token: str | None = field(repr=False)


def forget_inherited_repository() -> None:
    """GitPython hands os.environ to git, so the variables have to go from there."""
    for name in list(os.environ):
        if name.startswith("GIT_") and not name.startswith(_KEPT_VARIABLES):
            del os.environ[name]


@dataclass(frozen=True)
class Git:
    """Holds no process or cache, so threads can share it."""

    folder: Path
    options: tuple[str, ...] = ()
    # A hook can run model-written code, so hooks run only as a gate.
    hooks_off: bool = True
    # Asked only when origin is, since finding a token can start a program.
    login: Callable[[], Login | None] | None = None

    def start(
        self,
        *arguments: str,
        environment: Mapping[str, str] | None = None,
    ) -> Started:
        pause()
        try:
            import git
        except ImportError:
            if shutil.which("git"):
                raise
            raise UsageError("git is not on PATH.", "Install git 2.31 or newer.") from None

        settings = _QUIET_SETTINGS + ((f"core.hooksPath={os.devnull}",) if self.hooks_off else ())
        # -C, since GitPython falls back to the current folder when its own has gone.
        command = ["git", "-C", str(self.folder), *self.options]
        command += [word for setting in settings for word in ("-c", setting)]
        handle = git.Git().execute(
            [*command, *arguments],
            istream=cast(BinaryIO, subprocess.PIPE),
            as_process=True,
            env={**_ENVIRONMENT, **(environment or {})},
        )
        return Started(cast("subprocess.Popen[bytes]", handle.proc), handle)

    def attempt(
        self,
        *arguments: str,
        stdin: bytes = b"",
        environment: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> GitResult:
        started = self.start(*arguments, environment=environment)
        finished = communicate(started.process, timeout, stdin)
        if finished.ended_for:
            return GitResult(1, b"", f"there was no answer in {timeout:g} s")
        return self.result_of(arguments[0], finished.code, finished.stdout, finished.stderr)

    def result_of(self, command: str, code: int, stdout: bytes, stderr: bytes) -> GitResult:
        result = _result_of(command, code, stdout, stderr)
        if code:
            named = (o.partition("=")[2] for o in self.options if o.startswith("--git-dir="))
            blame_the_disk(result.stderr, self.folder, *map(Path, named))
        return result

    def raw(
        self, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None
    ) -> bytes:
        result = self.attempt(*arguments, stdin=stdin, environment=environment)
        if result.code:
            raise failure(arguments[0], result)
        return result.stdout

    def run(
        self, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None
    ) -> str:
        output = self.raw(*arguments, stdin=stdin, environment=environment)
        return os.fsdecode(output).removesuffix("\n")

    def fields(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given -z."""
        return [field for field in self.run(*arguments, stdin=stdin).split("\0") if field]

    def optional(self, *arguments: str) -> str | None:
        result = self.attempt(*arguments)
        return result.text if result.code == 0 else None


def _result_of(command: str, code: int, stdout: bytes, stderr: bytes) -> GitResult:
    # Ctrl-C reaches git before our main thread has told the others.
    if code == -signal.SIGINT:
        raise Interrupted
    if code < 0 and code != -signal.SIGPIPE:
        raise GitKilled(
            f"git {command} was ended by signal {-code}.", "Run the same command again to resume."
        )
    return GitResult(code, stdout, redact(stderr.decode(errors="replace").strip()))


def failure(command: str, result: GitResult) -> GitFailed:
    return GitFailed(
        f"git {command} failed: {result.stderr}",
        "Mend what git reports, then run the same command again.",
    )


def nul_separated(items: list[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)
