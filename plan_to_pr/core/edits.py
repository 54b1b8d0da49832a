"""What a code reply can ask for."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class WriteFile:
    path: str
    content: str


@dataclass(frozen=True)
class Replacement:
    find: str
    replace: str


@dataclass(frozen=True)
class EditFile:
    path: str
    replacements: tuple[Replacement, ...]


@dataclass(frozen=True)
class DeleteFile:
    path: str


@dataclass(frozen=True)
class RenameFile:
    path: str
    to: str


Edit = WriteFile | EditFile | DeleteFile | RenameFile


@dataclass
class CodeReply:
    edits: list[Edit] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    no_change: str | None = None
    proves: dict[int, list[str]] = field(default_factory=dict)
    drops: list[str] = field(default_factory=list)
