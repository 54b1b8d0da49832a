"""One tree's files: their terms, their imports, their tests and their recent history."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from weakref import WeakKeyDictionary

from plan_to_pr.context.cache import Cache
from plan_to_pr.context.facts import Facts, facts_key, gather
from plan_to_pr.context.imports import Resolver, import_word
from plan_to_pr.core.file_kinds import Kind, extension, kind_of, subject_of
from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.workspace.bulk import Change, not_handwritten, read_blobs, recent_changes
from plan_to_pr.workspace.repository import Repository

_FILES_A_WRITE = 500
_COMMITS = 1000
# A larger commit is a sweep, and says little about which files belong together.
_MOST_FILES_A_COMMIT = 20
# Each task indexes a tree that is nearly the one before, so they share their facts.
_LOADED: WeakKeyDictionary[Repository, dict[str, Facts]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Index:
    repo: Repository
    tree: str
    kinds: dict[str, Kind]
    facts: dict[str, Facts]
    history: list[Change]

    @classmethod
    def build(
        cls, repo: Repository, tree: str, paths: Iterable[str], history_of: str | None = None
    ) -> "Index":
        """Reads only the blobs that the cache has not seen."""
        entries, skipped = repo.tree(tree), not_handwritten(repo, tree)
        kinds = {
            path: kind
            for path in paths
            if path not in skipped and (kind := kind_of(path))
            if entries[path].is_file and entries[path].size <= MAX_FILE_BYTES
        }
        keys = {path: facts_key(entries[path].blob, path, kind) for path, kind in kinds.items()}
        cache, known = Cache(repo), _LOADED.setdefault(repo, {})
        wanted = {key for key in keys.values() if key not in known}
        known |= {key: Facts.from_bytes(raw) for key, raw in cache.load(wanted)}
        missing = {key: path for path, key in keys.items() if key not in known}
        blobs = read_blobs(repo, (entries[path] for path in missing.values()))
        fresh = (
            (key, gather(path, kinds[path], raw))
            for (key, path), raw in zip(missing.items(), blobs, strict=True)
        )
        while batch := dict(islice(fresh, _FILES_A_WRITE)):
            cache.store({key: facts.to_bytes() for key, facts in batch.items()})
            known |= batch
        facts = {path: known[key] for path, key in keys.items() if known[key].length}
        history = _history(repo, cache, history_of) if history_of else []
        return cls(repo, tree, {path: kinds[path] for path in facts}, facts, history)

    def imports(self, path: str) -> list[str]:
        names = self.facts[path].imports if path in self.facts else ""
        targets = self._resolver.resolve(path, names.split("\n")) if names else []
        return [target for target in targets if target in self.facts]

    def importers_of(self, path: str) -> list[str]:
        """Among source files."""
        sources = (other for other, kind in self.kinds.items() if kind == "source")
        return [other for other in sources if self._imports_it(other, path)]

    def tests_of(self, path: str) -> list[str]:
        """Tests that bear its name, nearest first, and then those that import it."""
        subject, folders = subject_of(path), set(path.split("/"))
        ranks = {}
        for test, name in self._test_subjects.items():
            imported = self.facts[test].imports.lower().replace("-", "_")
            imports_it = subject in imported and self._imports_it(test, path)
            if name == subject or imports_it:
                shared = len(folders.intersection(test.split("/")))
                foreign = extension(test) != extension(path)
                ranks[test] = (name != subject, not imports_it, foreign, -shared, len(imported))
        return sorted(ranks, key=ranks.__getitem__)

    def _imports_it(self, importer: str, path: str) -> bool:
        """Resolving is slow, so only those imports are tried that could mean the file."""
        spelled, imports = import_word(path), self.facts[importer].imports
        if spelled not in imports:
            return False
        names = [name for name in imports.split("\n") if name and spelled in name]
        return path in self._resolver.resolve(importer, names)

    @cached_property
    def _test_subjects(self) -> dict[str, str]:
        return {path: subject_of(path) for path, kind in self.kinds.items() if kind == "test"}

    @cached_property
    def _resolver(self) -> Resolver:
        # An empty __init__.py has no facts, and still makes a package.
        tree = self.repo.tree(self.tree)
        return Resolver(p for p in tree if p in self.facts or p.endswith("/__init__.py"))


def _history(repo: Repository, cache: Cache, commit: str) -> list[Change]:
    """Only the latest is kept, since each new commit would add a whole copy."""
    for _, raw in cache.load(["history"]):
        saved = json.loads(raw)
        if saved["commit"] == commit:
            return [Change(**fields) for fields in saved["changes"]]
    recent = recent_changes(repo, commit, _COMMITS)
    changes = [change for change in recent if 0 < len(change.paths) <= _MOST_FILES_A_COMMIT]
    saved = {"commit": commit, "changes": [vars(change) for change in changes]}
    cache.store({"history": json.dumps(saved).encode()})
    return changes
