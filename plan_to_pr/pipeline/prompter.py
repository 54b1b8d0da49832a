"""The model and its prompts, for one plan."""

from typing import Any

from plan_to_pr.context.user_files import read_conventions
from plan_to_pr.llm.caller import Caller
from plan_to_pr.llm.prompts import Prompts
from plan_to_pr.pipeline.project import Project
from plan_to_pr.state.ledger import Ledger


class Prompter:
    """Making one writes nothing, and refuses a missing key or a broken prompt."""

    def __init__(self, project: Project, ledger: Ledger) -> None:
        self.caller = Caller(
            project.models(), project.config, ledger, project.progress, project.oversight
        )
        self._prompts = Prompts(project.repo.root)
        self._common = {
            "schema_enforced": self.caller.enforces_schema,
            "conventions": read_conventions(
                project.repo.root, self.caller.prompt_bytes // 6, project.progress.warn
            ),
            "files": [],
            "listing": "",
        }

    def render(self, name: str, **values: Any) -> str:
        return self._prompts.render(name, **{**self._common, **values})

    def room(self, name: str, **values: Any) -> int:
        """The bytes that this prompt leaves for files and the listing."""
        return max(0, self.caller.prompt_bytes - len(self.render(name, **values).encode()))
