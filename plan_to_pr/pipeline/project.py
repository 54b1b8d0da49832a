"""A repository with its settings: what every command starts from."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from plan_to_pr.core.config import Config
from plan_to_pr.core.config_reader import ENV_FILE, Settings, read_settings
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.oversight import NoOversight, Oversight
from plan_to_pr.core.paths import HOME_FOLDER
from plan_to_pr.core.progress import Progress
from plan_to_pr.core.providers import Model, ModelSetup, load_model
from plan_to_pr.gates.posture import read_standings
from plan_to_pr.pipeline.publish.places import LOCAL, Places
from plan_to_pr.state.plan_branch import BRANCH_ROOT
from plan_to_pr.state.plans import Plans, refuse_tracked_state
from plan_to_pr.workspace import origin
from plan_to_pr.workspace.repository import Repository

_USUAL_BASES = ("main", "master", "trunk")


@dataclass(frozen=True)
class Project:
    repo: Repository
    settings: Settings
    progress: Progress
    oversight: Oversight = field(default_factory=NoOversight)

    @classmethod
    def open(cls, folder: Path, progress: Progress) -> "Project":
        repo = Repository.containing(folder)
        tracked = repo.tracked(HOME_FOLDER, ENV_FILE)
        refuse_tracked_state(tracked)
        host = repo.origin.host if repo.origin else None
        settings = read_settings(repo.root, {p.lower() for p in tracked}, host)
        # So that every command refuses an unknown gate, or a loosened inviolable one.
        read_standings(repo.root, settings.config.gates)
        repo.git = replace(repo.git, login=Places(settings, repo.origin).git_login)
        return cls(repo, settings, progress)

    @property
    def config(self) -> Config:
        return self.settings.config

    @property
    def plans(self) -> Plans:
        pushes = self.config.forge.push or self.places.provider("forge") != LOCAL
        return Plans(self.repo, shared=pushes)

    @property
    def places(self) -> Places:
        return Places(self.settings, self.repo.origin)

    def models(self) -> list[Model]:
        """The model, then its fallbacks."""
        first = self.config.model
        configs = [first, *(first.model_copy(update={"name": name}) for name in first.fallbacks)]
        environment, root = self.settings.environment, self.settings.root
        return [load_model(ModelSetup(config, environment, root)) for config in configs]

    def base_branch(self, asked: str | None = None) -> str:
        current = self.repo.current_branch()
        # Someone who is reviewing one of our branches does not mean to build on it.
        if current and current.startswith(BRANCH_ROOT):
            current = None
        name = (asked or self.config.base or self.repo.origin_default_branch() or current) or next(
            (usual for usual in _USUAL_BASES if self.known_base_commit(usual, push=False)), None
        )
        if name is None:
            raise UsageError(
                "HEAD is on no branch of yours, and origin names no default branch.",
                "Name the branch to build on with --base BRANCH, or set base in the config.",
            )
        if not self.repo.is_branch_name(name):
            raise UsageError(f"{name!r} is not a branch name.", "Give --base a branch, like main.")
        return name

    def base_commit(self, base: str, push: bool) -> str:
        """When pushing it is origin's, so that unpushed commits are never published."""
        commit = (
            origin.fetch_branch(self.repo, base) if push else self.known_base_commit(base, push)
        )
        if commit:
            return commit
        if not self.repo.resolve("HEAD") and not self.repo.tips(""):
            raise UsageError(
                "This repository has no commits, and only committed code is used.",
                "Make a first commit, then run the same command again.",
            )
        raise UsageError(
            f"The base branch {base} does not exist {'on origin' if push else 'here'}.",
            f"{'Push' if push else 'Create'} it, or plan with --base BRANCH.",
        )

    def known_base_commit(self, base: str, push: bool) -> str | None:
        """Without asking origin."""
        local = None if push else self.repo.tip(base)
        return local or origin.known_tip(self.repo, base)

    def warn_of_unused_work(self, base: str) -> None:
        if unused := self.repo.unused_work():
            self.progress.warn(
                f"Your checkout has {' and '.join(unused)}. It is left alone: "
                f"only committed code on {base} is used."
            )
        current = self.repo.current_branch()
        if current not in (None, base) and not str(current).startswith(BRANCH_ROOT):
            self.progress.note(f"You are on {current}; the work builds on {base}.")
