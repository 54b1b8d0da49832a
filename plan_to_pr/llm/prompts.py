"""Render the templates in prompts/, or the repository's own versions of them."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import BaseModel

from plan_to_pr.context.user_files import read_user_file
from plan_to_pr.core.errors import PlanToPrError, UsageError
from plan_to_pr.core.paths import HOME_FOLDER
from plan_to_pr.core.secrets import redact
from plan_to_pr.core.text import well_formed
from plan_to_pr.llm.markers import file_block

OVERRIDES = f"{HOME_FOLDER}/prompts"
_TEMPLATE_ENDINGS = (".md", ".markdown", ".txt", ".j2", ".jinja", ".jinja2")
_BUILT_IN = files("plan_to_pr_prompts")


@dataclass(frozen=True)
class Refusal:
    """Why the last reply was not used, for the next prompt."""

    reason: str
    reply: str


def template_names() -> list[str]:
    return sorted(item.name for item in _BUILT_IN.iterdir() if item.name.endswith(".md"))


class _Sandbox(ImmutableSandboxedEnvironment):
    """A template can come with a cloned repository."""

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Pydantic's own methods can read files and load pickles.
        inherited = isinstance(obj, BaseModel) and hasattr(BaseModel, attr)
        return not inherited and super().is_safe_attribute(obj, attr, value)


class Prompts:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._templates = _Sandbox(
            loader=FunctionLoader(self._source),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            # Each is rendered too few times to earn that back.
            optimized=False,
        )
        self._templates.globals["file_block"] = file_block
        self.overridden = self._find_overrides()
        for name in self.overridden:
            self._guarded(name, self._templates.get_template, name)

    def render(self, name: str, **values: Any) -> str:
        template = self._guarded(name, self._templates.get_template, name)
        text = well_formed(redact(self._guarded(name, template.render, values)))
        if not text.strip():
            raise UsageError(f"The prompt {name} comes out empty.", self._advice())
        return text

    def _find_overrides(self) -> dict[str, Path]:
        found = {}
        for path in sorted((self._root / OVERRIDES).glob("[!.]*")):
            name = path.name.lower()
            if name in template_names():
                found[name] = path
            elif name.endswith(_TEMPLATE_ENDINGS) and not name.startswith("readme."):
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
        # A template is a small program, and can raise anything.
        except Exception as error:
            if isinstance(error, PlanToPrError) or not self.overridden:
                raise
            line = f" at line {error.lineno}" if isinstance(error, TemplateSyntaxError) else ""
            raise UsageError(
                f"The prompt {name} cannot be rendered{line}: {str(error).rstrip('.')}.",
                self._advice(),
            ) from None

    def _advice(self) -> str:
        return f"Correct or delete your version in {OVERRIDES}/ ({', '.join(self.overridden)})."
