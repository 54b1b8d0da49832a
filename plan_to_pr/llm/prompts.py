"""Render the templates in prompts/, or the repository's own versions of them."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from plan_to_pr.context.user_files import read_user_file
from plan_to_pr.core.errors import UsageError
from plan_to_pr.core.paths import HOME_FOLDER
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.text import well_formed
from plan_to_pr.llm.markers import file_block

OVERRIDES = f"{HOME_FOLDER}/prompts"
_BUILT_IN = files("plan_to_pr_prompts")


@dataclass(frozen=True)
class Refusal:
    """Why the last reply was not used, for the next prompt."""

    reason: str
    reply: str


def template_names() -> list[str]:
    return sorted(item.name for item in _BUILT_IN.iterdir() if item.name.endswith(".md"))


class Prompts:
    def __init__(self, root: Path) -> None:
        self._root = root
        # Sandboxed, since a template can come with a cloned repository.
        self._templates = ImmutableSandboxedEnvironment(
            loader=FunctionLoader(self._source),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._templates.globals["file_block"] = file_block
        self.overridden = self._find_overrides()
        for name in self.overridden:
            self._guarded(name, self._templates.get_template, name)

    def render(self, name: str, **values: Any) -> str:
        template = self._guarded(name, self._templates.get_template, name)
        return well_formed(redact(self._guarded(name, template.render, values)))

    def _find_overrides(self) -> dict[str, Path]:
        found = {}
        for path in sorted((self._root / OVERRIDES).glob("*.[mM][dD]")):
            if path.name.lower() in template_names():
                found[path.name.lower()] = path
            elif path.name.lower() != "readme.md":
                raise UsageError(
                    f"{OVERRIDES}/{path.name} overrides no prompt.",
                    f"Rename it to one of: {', '.join(template_names())}.",
                )
        return found

    def _source(self, name: str) -> str | None:
        if name in self.overridden:
            return read_user_file(self._root, self.overridden[name])
        plain = name.removeprefix("default/")
        return (_BUILT_IN / plain).read_text("utf-8") if plain in template_names() else None

    def _guarded(self, name: str, action: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return action(argument)
        except (TemplateError, TypeError, ArithmeticError, RecursionError) as error:
            if not self.overridden:
                raise
            line = f" at line {error.lineno}" if isinstance(error, TemplateSyntaxError) else ""
            raise UsageError(
                f"The prompt {name} cannot be rendered{line}: {error}.",
                f"Correct or delete your version in {OVERRIDES}/ ({', '.join(self.overridden)}).",
            ) from None
