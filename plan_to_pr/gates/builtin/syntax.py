"""syntax: a file that parsed still parses, and so does a new one."""

import json
import re
import tomllib
from collections.abc import Iterator

from plan_to_pr.core.file_kinds import is_sample, language_of
from plan_to_pr.core.limits import MAX_FILE_BYTES
from plan_to_pr.core.saved import plain_json
from plan_to_pr.core.text import one_line
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.findings import Finding
from plan_to_pr.gates.script import run_on_change
from plan_to_pr.gates.trees import (
    brackets_pair_up,
    first_error,
    line_of,
    parse,
    python_tree,
)

_DATA = {".json": "json", ".toml": "toml", ".yaml": "yaml", ".yml": "yaml"}
# Their grammars refuse about one real file in fifty.
_PARTLY_KNOWN = ("typescript", "tsx", "rust")
_TEMPLATE = re.compile(r"\{\{|(?:^|/)templates?/")
_JSON_WITH_COMMENTS = re.compile(
    r"(?:^|/)(?:\.vscode/|\.devcontainer|\.?(?:[tj]sconfig|eslintrc|babelrc|deno|turbo|biome"
    r"|appsettings|devcontainer|pyrightconfig|renovate|tslint))[^/]*"
)
_NEWER_PYTHON = re.compile(r"""^\s*type \w|\b(?:def|class) \w+\[|\br?[ft]r?["']|except [\w.]+,""")


def judge(change: Change) -> Iterator[Finding]:
    for path in change.written:
        kind = language_of(path) or _DATA.get(path[path.rfind(".") :].lower())
        if not kind or is_sample(path) or _TEMPLATE.search(path):
            continue
        if change.after.size(path) > MAX_FILE_BYTES:
            yield Finding(f"{path} is too large to parse", path, "uncertain")
        elif error := _error(path, kind, change.after.text(path)):
            old = change.before.text(path)
            earlier = _error(path, kind, old) if old else None
            if earlier and earlier.result == "fail":
                yield Finding(f"{path} did not parse before the change either", path, "uncertain")
            else:
                yield error


def _error(path: str, kind: str, text: str) -> Finding | None:
    if kind not in ("python", *_DATA.values()):
        return _code_error(path, kind, text)
    try:
        _read(path, kind, text)
    except SyntaxError as error:
        # The repository's Python may be newer than the one that runs us.
        if _NEWER_PYTHON.search(error.text or "") and not first_error(parse(text, kind)):
            return Finding(f"{path}:{error.lineno} may need a newer Python", path, "uncertain")
        return Finding(f"{path}:{error.lineno} does not parse: {error.msg}", path)
    except (ValueError, RecursionError) as error:
        return Finding(f"{path} does not parse: {one_line(str(error))}", path)
    return None


def _read(path: str, kind: str, text: str) -> None:
    match kind:
        case "python":
            python_tree(text)
        case "toml":
            tomllib.loads(text)
        case "json":
            json.loads(plain_json(text) if _JSON_WITH_COMMENTS.search(path) else text)
        case _:
            _read_yaml(text)


def _read_yaml(text: str) -> None:
    import yaml

    try:
        list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _code_error(path: str, language: str, text: str) -> Finding | None:
    error = first_error(parse(text, language))
    # A .js file may carry Flow's types, most of which are TypeScript's too.
    if not error or (language == "javascript" and not first_error(parse(text, "tsx"))):
        return None
    place = f"{path}:{line_of(error)}"
    if language in _PARTLY_KNOWN and brackets_pair_up(parse(text, language)):
        return Finding(f"{place} is wrong, or beyond our parser", path, "uncertain")
    return Finding(f"{place} does not parse, near `{error.text()[:40] or error.kind()}`", path)


if __name__ == "__main__":
    run_on_change(judge)
