"""The git commands that stay running, while the repository changes under them."""

import pytest

from plan_to_pr.workspace.git import GitFailed
from plan_to_pr.workspace.repository import Repository


def test_state_is_still_stored_after_a_persons_git_gc(world):
    repo = Repository.containing(world.repo)
    kept = repo.store_commit(repo.store_tree({"a": b"packed"}), [], "Keep")
    repo.swap_branch("kept", kept, None)
    repo.store_tree({"b": b"pruned"})

    world.git("gc", "--prune=now")

    tree = repo.store_tree({"a": b"packed", "in/b": b"pruned"})
    assert [world.git("show", f"{tree}:{path}") for path in ("a", "in/b")] == ["packed", "pruned"]


def test_damaged_refs_do_not_read_as_a_deleted_branch(world):
    repo = Repository.containing(world.repo)
    world.git("pack-refs", "--all")
    assert repo.tip("main") and not repo.tip("other") and not repo.resolve("@{upstream}")

    (repo.common_dir / "packed-refs").write_text("cut off")

    with pytest.raises(GitFailed, match="packed-refs"):
        repo.tip("main")
