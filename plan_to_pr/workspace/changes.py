"""Work out what a reply's edits come to, in memory, so that it applies whole or not at all."""

from dataclasses import dataclass, replace
from pathlib import Path

from plan_to_pr.core.edits import DeleteFile, Edit, EditFile, RenameFile, WriteFile
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.core.paths import is_document, write_problem
from plan_to_pr.core.secrets import REDACTED
from plan_to_pr.workspace.matching import replace_once
from plan_to_pr.workspace.textfile import TextFile, is_binary


@dataclass(frozen=True)
class FileChange:
    path: str
    before: bytes | None
    # None deletes the file.
    content: bytes | None
    executable: bool = False
    rewritten: bool = False
    # Where its content stood before this reply's renames.
    renamed_from: str | None = None

    @property
    def origin(self) -> str:
        return self.renamed_from or self.path


def resolve_edits(root: Path, edits: list[Edit]) -> list[FileChange]:
    """The files that would differ. Raises `UnusableReply`, and writes nothing."""
    draft = _Draft(root)
    for edit in edits:
        match edit:
            case WriteFile():
                draft.write(edit)
            case EditFile():
                draft.edit(edit)
            case DeleteFile():
                draft.delete(edit)
            case RenameFile():
                draft.rename(edit)
    changes = [change for change in draft.files.values() if change.content != change.before]
    for change in changes:
        draft.require_room(change)
    return changes


class _Draft:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[str, FileChange] = {}

    def write(self, edit: WriteFile) -> None:
        file = self._file(edit.path, as_text=True)
        if file.rewritten:
            raise UnusableReply(f"{edit.path} is written twice in one reply. Send it once.")
        _refuse_fenced(edit)
        if file.content is None:
            content, executable = edit.content.encode(), edit.content.startswith("#!/")
            _refuse_redaction(edit.path, "", edit.content)
        else:
            old = _as_text(file)
            text = edit.content.replace("\r\n", "\n")
            if old.text and text.endswith("\n" + old.text.rpartition("\n")[2] + "\n"):
                # The last line stayed, and so does its lack of a line end.
                text = text if old.text.endswith("\n") else text.removesuffix("\n")
            content, executable = _encoded(edit.path, old, text), file.executable
        self.files[edit.path] = replace(
            file, content=content, executable=executable, rewritten=True
        )

    def edit(self, edit: EditFile) -> None:
        self._file(edit.path, as_text=True)
        file = self._existing(edit.path, "EDIT", " Use FILE to create it.")
        # One at a time, so that the lines between two places keep their own ends.
        for replacement in edit.replacements:
            old = _as_text(file)
            text = replace_once(edit.path, old.text, replacement)
            file = replace(file, content=_encoded(edit.path, old, text))
        self.files[edit.path] = file

    def delete(self, edit: DeleteFile) -> None:
        self.files[edit.path] = replace(self._existing(edit.path, "DELETE"), content=None)

    def rename(self, edit: RenameFile) -> None:
        source, target = self._existing(edit.path, "RENAME"), self._file(edit.to)
        if target.content is not None:
            raise UnusableReply(f"RENAME would overwrite {edit.to}, which exists.")
        self.files[edit.to] = replace(
            source, path=edit.to, before=target.before, renamed_from=source.origin
        )
        self.files[edit.path] = FileChange(edit.path, source.before, None)

    def require_room(self, change: FileChange) -> None:
        if change.content is None:
            return
        for parent in map(str, Path(change.path).parents):
            drafted = self.files.get(parent)
            if drafted.content is not None if drafted else (self.root / parent).is_file():
                raise UnusableReply(f"{change.path} cannot be made: {parent} is a file.")

    def _existing(self, path: str, action: str, advice: str = "") -> FileChange:
        file = self._file(path)
        if file.content is None:
            raise UnusableReply(f"{action} names {path}, which does not exist.{advice}")
        return file

    def _file(self, path: str, as_text: bool = False) -> FileChange:
        if path not in self.files:
            if problem := write_problem(path) or self._disk_problem(path):
                raise UnusableReply(f"{path} {problem}.")
            target = self.root / path
            if as_text and target.is_file():
                _require_small(path, target.stat().st_size)
            content = target.read_bytes() if target.is_file() else None
            executable = content is not None and bool(target.stat().st_mode & 0o100)
            self.files[path] = FileChange(path, content, content, executable)
        return self.files[path]

    def _disk_problem(self, path: str) -> str | None:
        target = self.root / path
        if any((self.root / part).is_symlink() for part in (Path(path), *Path(path).parents[:-1])):
            return "goes through a symlink"
        return "is a folder" if target.is_dir() else None


def _as_text(file: FileChange) -> TextFile:
    content = file.content or b""
    if is_binary(content):
        raise UnusableReply(f"{file.path} is a binary file, which cannot be edited.")
    _require_small(file.path, len(content))
    return TextFile.decode(content)


def _require_small(path: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnusableReply(f"{path} is over the 1 MB file limit, so it cannot be edited.")


def _encoded(path: str, old: TextFile, text: str) -> bytes:
    _refuse_redaction(path, old.text, text)
    try:
        return old.encode(text)
    except UnicodeEncodeError as error:
        raise UnusableReply(
            f"{path} is encoded as {old.encoding}, which has no "
            f"{error.object[error.start]!r}. Use an escape or another character."
        ) from None


def _refuse_redaction(path: str, old: str, new: str) -> None:
    if new.count(REDACTED) > old.count(REDACTED):
        raise UnusableReply(
            f"{path} would gain a credential or the {REDACTED} that stands for one. Leave such "
            "lines alone by using EDIT around them, read real values from the environment, and "
            "use short, plainly fake ones in tests."
        )


def _refuse_fenced(edit: WriteFile) -> None:
    content = edit.content.strip()
    if not is_document(edit.path) and content.startswith("```") and content.endswith("\n```"):
        raise UnusableReply(f"{edit.path} is wrapped in a code fence. Send the bare content.")
