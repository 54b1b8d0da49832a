import pytest

from plan_to_pr.core.edits import DeleteFile, EditFile, RenameFile, Replacement, WriteFile
from plan_to_pr.core.errors import UnusableReply
from plan_to_pr.workspace.changes import resolve_edits


def change(find, replace, path="f"):
    return EditFile(path, (Replacement(find, replace),))


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (b"a\nb\nc\n", change("b\n", ""), b"a\nc\n"),
        (b"a\nb", change("b\n", "b\nc\n"), b"a\nb\nc"),
        (b"", change("", "a\n"), b"a\n"),
        (b"x\n  x\n", change("x\n", "y\n"), b"y\n  x\n"),
        (b"  a \n  b\n", change("\na\n", "\na\n  c\n"), b"  a \n    c\n  b\n"),
        (b"\tif a:\n", change("    if a:\n", "    if b:\n        c\n"), b"\tif b:\n\t\tc\n"),
        (b"    a\n", change("        a\n", "        b\n    c\n"), b"    b\nc\n"),
        (b"f(a, b)  # c\n", change("f(a, b)\n", "g(a)\n"), b"g(a)  # c\n"),
        (b"a\x0cb\nc\n", change("c\n", "d\n"), b"a\x0cb\nd\n"),
        (b"\x81\xe9\nc\n", change("c\n", "é\n"), b"\x81\xe9\n\xe9\n"),
        (b"\xef\xbb\xbfa\r\nb", WriteFile("f", "c\nb\n"), b"\xef\xbb\xbfc\r\nb"),
        (
            b"a\n\r\nb\n\nc\n",
            EditFile("f", (Replacement("a\n", "\nA\n"), Replacement("c\n", "C\n"))),
            b"\nA\n\r\nb\n\nC\n",
        ),
    ],
)
def test_an_edit_changes_only_what_it_names(tmp_path, before, edit, after):
    (tmp_path / "f").write_bytes(before)
    assert [c.content for c in resolve_edits(tmp_path, [edit])] == [after]


BAD_PATHS = {
    "is absolute": ["/a", "~/a", "C:/a"],
    "stay inside": ["../a", "a/../../b"],
    "off limits": [".git/a", "a/.GIT/b", ".git./a", "git~1/a", ".git::$DATA/a", ".plan-to-pr/a"],
    "symlink": ["link", "folder-link/a", "loop", "loop/a", "dangling"],
    "control character": ["a\x1b[2Jb", "a\0b", "a\u202eb"],
    "too long": ["a" * 256],
    "is a folder": ["folder"],
    "f is a file": ["f/a"],
    "lock file": ["web/yarn.lock"],
    "credentials": [".env"],
}


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        *(([WriteFile(p, "x\n")], reason) for reason, paths in BAD_PATHS.items() for p in paths),
        ([RenameFile("f", "../a")], "stay inside"),
        ([RenameFile("f", "latin")], "would overwrite"),
        ([DeleteFile("nothing")], "does not exist"),
        ([DeleteFile("f"), change("a\n", "b\n")], "does not exist"),
        ([WriteFile("n", "a"), WriteFile("n", "b")], "twice"),
        ([WriteFile("n.py", "```python\nx\n```\n")], "code fence"),
        ([WriteFile("n.py", "key = '[REDACTED]'\n")], "credential"),
        ([change("limit = 1\n", "limit = 2\n")], r"(?s)not in the file.* 1\| limit = 10"),
        ([change("a\n", "b\n")], r"(?s)more than once.* 2\|   a.* 3\|     a"),
        ([change("", "b\n")], "FIND is empty"),
        ([change("é\n", "→\n", "latin")], "cp1252, which has no"),
        ([change("a\n", "b\n", "binary")], "binary"),
        ([change("limit = 10\n", "b\n" * 500_001), change("a\n", "")], "1 MB file limit"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, edits, reason):
    (tmp_path / "f").write_text("limit = 10\n  a\n    a\n")
    (tmp_path / "latin").write_bytes(b"\xe9\n")
    (tmp_path / "binary").write_bytes(b"a\n\0")
    (tmp_path / "folder").mkdir()
    links = {"link": "f", "folder-link": "folder", "loop": "loop", "dangling": "nowhere"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    with pytest.raises(UnusableReply, match=reason):
        resolve_edits(tmp_path, edits)
