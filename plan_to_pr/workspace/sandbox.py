"""Confine the repository's commands with bubblewrap."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from plan_to_pr.core.checks_config import ChecksConfig
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.process import run_process
from plan_to_pr.core.secrets import is_key_file
from plan_to_pr.core.text import one_line
from plan_to_pr.workspace.worktree import Worktree, cache_folder, remove_path

_CONFINED = (
    *("--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--ro-bind", "/", "/"),
    *("--dev", "/dev", "--proc", "/proc"),
)
_CREDENTIALS_AT_HOME = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials"),
    *(".pypirc", ".pgpass", ".my.cnf", ".env", ".vault-token", ".password-store", ".terraform.d"),
    *(".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".local/share/keyrings"),
    *(".cache/huggingface/token", ".git-credential-cache", ".cache/git/credential", ".mozilla"),
    *(".claude", ".claude.json", ".codex", ".gemini", ".python-gitlab.cfg", ".oci", ".s3cfg"),
    *(".bash_history", ".zsh_history", ".bashrc", ".zshrc", ".zshenv", ".bash_profile", ".profile"),
)
_CREDENTIALS_IN_CONFIG = (
    *("gh", "hub", "glab-cli", "tea", "gcloud", "git/credentials", "github-copilot", "op", "sops"),
    *("rclone", "doctl", "containers/auth.json", "pypoetry/auth.toml", "google-chrome", "chromium"),
    "plan-to-pr",
)
# Tools need these for their mirrors and settings, so they get a copy without the credentials.
_MIXED_AT_HOME = (
    *(".npmrc", ".yarnrc.yml", ".gitconfig", ".m2/settings.xml", ".gradle/gradle.properties"),
    *(".pip/pip.conf", ".config/pip/pip.conf", ".config/uv/uv.toml", ".config/git/config"),
)
_CREDENTIAL = re.compile(
    rb"(?im)^[^\n=<\[]{0,200}(?:_auth|password|token|authident|extraheader)\w*\s*[=:].*$"
    rb"|(?<=://)[^\s/@]+@|(?<=<password>)[^<]*"
)
_OWN_CACHES = (
    *("XDG_CACHE_HOME", "npm_config_cache", "UV_CACHE_DIR", "PIP_CACHE_DIR", "POETRY_CACHE_DIR"),
    *("GOCACHE", "YARN_CACHE_FOLDER", "YARN_GLOBAL_FOLDER", "BUN_INSTALL_CACHE_DIR"),
    "npm_config_store_dir",
)
# Installed programs that live in the user's cache folder. They work read-only.
_TOOLS_IN_CACHE = {
    "PRE_COMMIT_HOME": "pre-commit",
    "COREPACK_HOME": "node/corepack",
    "PLAYWRIGHT_BROWSERS_PATH": "ms-playwright",
}
# What a setup command downloads and the tests then read. With no setup, the user's are read.
_OWN_STORES = ("CARGO_HOME", "GOMODCACHE", "GRADLE_USER_HOME")
_KEPT_IN_RUN = ("/run/current-system", "/run/opengl-driver")
_LOCAL_SERVICES = ("run/postgresql", "run/mysqld", "run/redis", "tmp/.s.PGSQL.*", "tmp/mysql.sock")


@dataclass(frozen=True)
class Isolation:
    """What confines the commands: bubblewrap, a wrapper, or nothing and why."""

    bubblewrap: str = ""
    wrapper: tuple[str, ...] = ()
    why_none: str = ""

    def describe(self, network: bool) -> str:
        if self.wrapper:
            return f"in the wrapper `{Path(self.wrapper[0]).name}`"
        if self.bubblewrap:
            return f"in a bubblewrap sandbox, {'with' if network else 'with no'} network"
        return f"with no sandbox ({self.why_none})"


def isolation_for(config: ChecksConfig) -> Isolation:
    if config.wrapper:
        if not shutil.which(config.wrapper[0]):
            raise UsageError(
                f"checks.wrapper names {config.wrapper[0]}, which is not on PATH.",
                "Install it, or correct the setting.",
            )
        return Isolation(wrapper=tuple(config.wrapper))
    if config.sandbox == "off":
        return Isolation(why_none="checks.sandbox is off")
    found = _probe(shutil.which("bwrap"))
    if found.why_none and config.sandbox == "bubblewrap":
        raise UsageError(
            f"checks.sandbox demands bubblewrap, but {found.why_none}.",
            "Install the bubblewrap package and allow user namespaces, or set checks.wrapper.",
        )
    return found


@cache
def _probe(program: str | None) -> Isolation:
    if program is None:
        return Isolation(why_none="bubblewrap is not installed")
    argv = [program, *_CONFINED, "/bin/sh", "-c", ":"]
    tried = run_process(argv, folder=Path("/"), environment={}, timeout=60, max_output=500)
    if tried.code:
        said = one_line(tried.stderr.decode(errors="replace"))
        return Isolation(why_none=f"bubblewrap does not work here: {said}")
    return Isolation(bubblewrap=program)


@dataclass(frozen=True)
class Bubblewrap:
    program: str
    worktree: Worktree

    def variables(self, given: Mapping[str, str], own_stores: bool) -> dict[str, str]:
        """Those that point the tools at caches of our own."""
        theirs = Path(given.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        names = _OWN_CACHES + (_OWN_STORES if own_stores else ())
        found = {name: str(self._caches / name.lower()) for name in names} | {"TMPDIR": "/tmp"}
        for name, folder in _TOOLS_IN_CACHE.items():
            if name not in given and (theirs / folder).is_dir():
                found[name] = str(theirs / folder)
        if own_stores:
            maven = f"-Dmaven.repo.local={self._caches}/maven"
            maven += f" -Dmaven.repo.local.tail={Path.home()}/.m2/repository"
            found["MAVEN_OPTS"] = f"{given.get('MAVEN_OPTS', '')} {maven}".strip()
        return found

    def prefix(self, network: bool, mentioned: str) -> list[str]:
        """`mentioned` is the command with its variables, which may name things under /tmp."""
        worktree, scratch = self.worktree, self.worktree.scratch
        private = scratch.with_name(f"{scratch.name}.mounts")
        remove_path(private)
        for folder in (private, scratch / "tmp", self._caches / "cargo_home"):
            folder.mkdir(parents=True, exist_ok=True)
        words = [self.program, *_CONFINED, *(["--share-net"] if network else [])]
        # A read-only socket still connects, and these two hold Docker's and the agents'.
        words += ["--tmpfs", "/run", "--bind", str(scratch / "tmp"), "/tmp"]
        for path in self._visible(network, mentioned):
            words += ["--ro-bind-try", path, path]
        for folder in (worktree.path, scratch, self._caches):
            words += ["--bind", str(folder), str(folder)]
        words += ["--ro-bind-try", *[str(worktree.path / ".git")] * 2]
        cargo = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo") / "config.toml"
        words += ["--ro-bind-try", str(cargo), str(self._caches / "cargo_home/config.toml")]
        return [*words, *self._scratch_git(private / "git"), *self._hidden(private)]

    @property
    def _caches(self) -> Path:
        return cache_folder(self.worktree.repo, "tools")

    def _visible(self, network: bool, mentioned: str) -> list[str]:
        repo = self.worktree.repo
        lent = os.environ.get("VIRTUAL_ENV", "")
        needed = f"{repo.root} {repo.common_dir} {self.worktree.path} {lent} {mentioned}"
        paths = [*_KEPT_IN_RUN, *re.findall(r"(?<![\w/])/tmp/[^/\s:;'\"]+", needed)]
        # Each of these may have a space in its name.
        for own in (repo.root, repo.common_dir, Path.home()):
            paths += [str(Path(*own.parts[:3]))] if own.parts[1:2] == ("tmp",) else []
        if network:
            paths.append(os.path.realpath("/etc/resolv.conf"))
            paths += [str(path) for name in _LOCAL_SERVICES for path in Path("/").glob(name)]
        return [path for path in dict.fromkeys(paths) if path != "/tmp"]

    def _scratch_git(self, copy: Path) -> list[str]:
        """Hooks stage and stash. They get a throwaway index, refs and object folder."""
        real, lent = self.worktree.repo.common_dir, "/run/git-objects"
        (copy / "objects/info").mkdir(parents=True)
        (copy / "objects/info/alternates").write_text(f"{lent}\n")
        (copy / "config").write_bytes(_CREDENTIAL.sub(b"", (real / "config").read_bytes()))
        own = str(self.worktree.git_dir.relative_to(real))
        for name in ("HEAD", "packed-refs", "shallow", "refs", "reftable", "info", own):
            # Another ticket may move a ref meanwhile.
            with suppress(FileNotFoundError, shutil.Error):
                (shutil.copytree if (real / name).is_dir() else shutil.copy)(
                    real / name, copy / name
                )
        words = ["--ro-bind", str(real / "objects"), lent, "--bind", str(copy), str(real)]
        return [*words, "--ro-bind-try", *[str(real / "hooks")] * 2]

    def _hidden(self, private: Path) -> Iterator[str]:
        empty = private / "empty"
        empty.touch()
        for path in dict.fromkeys(p.resolve() for p in self._credentials() if os.path.exists(p)):  # noqa: PTH110
            # A worktree or a checkout may lie inside, as under ~/.claude.
            inside = (self.worktree.path, self.worktree.repo.root)
            if path.is_file():
                yield from ("--ro-bind", str(empty), str(path))
            elif path.is_dir() and not any(own.is_relative_to(path) for own in inside):
                yield from ("--tmpfs", str(path))
        for number, path in enumerate(Path.home() / name for name in _MIXED_AT_HOME):
            with suppress(OSError):
                scrubbed, found = _CREDENTIAL.subn(b"", path.read_bytes())
                if found:
                    (private / str(number)).write_bytes(scrubbed)
                    yield from ("--ro-bind", str(private / str(number)), str(path.resolve()))

    def _credentials(self) -> Iterator[Path]:
        home, repo = Path.home(), self.worktree.repo
        config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
        yield from (home / name for name in _CREDENTIALS_AT_HOME)
        yield from (config / name for name in _CREDENTIALS_IN_CONFIG)
        for checkout in (repo.root, repo.common_dir.parent):
            for path in (*checkout.glob("*"), *checkout.glob("*/.env*")):
                if is_key_file(path.name) and path.is_file():
                    yield path
