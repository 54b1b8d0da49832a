"""What a file is, going by its path and its first lines."""

import re
from functools import lru_cache
from typing import Literal

from plan_to_pr.core.paths import LOCK_FILES

Kind = Literal["source", "test", "example", "doc", "changelog", "other"]

_CODE = frozenset(
    re.findall(
        r"\w+",
        """py pyi pyx js jsx mjs cjs ts tsx mts cts go rs java kt kts scala rb php cs fs c h cc cpp
        cxx hpp hh m mm swift dart ex exs erl hs ml clj lua pl pm r jl zig nim sh bash ps1 vue
        svelte groovy sol tf""",
    )
)
_PROSE = frozenset({"md", "mdx", "rst", "txt", "adoc", "org"})
_UNREADABLE = frozenset(
    re.findall(
        r"\w+",
        """png jpg jpeg gif ico webp svg pdf woff woff2 ttf eot otf zip gz tar jar whl so dll exe
        pyc class mo po pot xlf map snap lock""",
    )
)
_VENDORED_FOLDER = re.compile(
    r"(?i)(^|/)(_?vendor(ed)?|node_modules|bower_components|third[_-]?party|site-packages|\.?venv"
    r"|__pycache__|__snapshots__|_*generated_*|\.yarn)/|^(dist|target)/"
)
_GENERATED_NAME = re.compile(r"[.-]min\.\w+$|\.(bundle|generated|pb|g)\.\w+$|_pb2(_grpc)?\.pyi?$")
_GENERATED_HEADER = re.compile(
    rb"(?im)^\W{1,8}(?:@generated\b|(?:code|(?:this )?file (?:is|was)) (?:auto-?|automatically )?"
    rb"generated\b[^\n]*\n?[^\n]*do not (?:edit|modify)|auto-?generated\b[^\n]*do not edit)"
)
_TEST_FOLDER = re.compile(r"(?i)(^|/)(\w+_tests|tests?|__tests__|specs?|e2e|testdata|fixtures)/")
_TEST_NAME = re.compile(r"^(test_|tests?\.|conftest\.)|[._-](test|spec)s?\.|[a-z]Tests?\.")
_EXAMPLE_FOLDER = re.compile(
    r"(?i)(^|/)(examples?|samples?|demos?|bench(es|marks?)?|docs?(_src)?)/|^(scripts|tools|\.\w+)/"
)
# A library's own package for testing with it, such as web/test/client.py or web/test.py.
_HELPS_USERS_TEST = re.compile(r"(src/)?(?!src/|tests?/)\w+/test(/(?!test_|conftest)[a-z]+)?\.py")
_EXAMPLE_NAME = re.compile(r"[._](bench(mark)?|stories)\.")
# In Java these folders are a package's name, such as com/example.
_PACKAGE_FOLDERS = re.compile(r"(?<=src/main/)(java|kotlin|scala)/.*")
_CHANGELOG = re.compile(
    r"(?i)(^|/)(change(s|log)|history|news|releases?|release[_-]?notes|whatsnew)([./_-]|$)"
)


def extension(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def kind_of(path: str) -> Kind | None:
    """None for what nobody edits by hand: vendored, generated, translated and binary files."""
    folder, _, name = path.rpartition("/")
    ending, place = extension(name), _place(folder)
    if place is None or ending in _UNREADABLE or name in LOCK_FILES:
        return None
    if _GENERATED_NAME.search(name):
        return None
    if ending in _CODE:
        if _HELPS_USERS_TEST.fullmatch(path):
            return "source"
        if _EXAMPLE_NAME.search(name):
            return "example"
        return "test" if _TEST_NAME.search(name) else place
    if place != "test" and (ending in _PROSE or name.isupper()):
        if _CHANGELOG.search(path):
            return "changelog"
        return "other" if name.startswith(("requirements", "CMake", "LICEN")) else "doc"
    return "other"


@lru_cache(maxsize=4096)
def _place(folder: str) -> Kind | None:
    folder = _PACKAGE_FOLDERS.sub("", f"{folder}/")
    if _VENDORED_FOLDER.search(folder):
        return None
    if _TEST_FOLDER.search(folder):
        return "test"
    return "example" if _EXAMPLE_FOLDER.search(folder) else "source"


def looks_generated(raw: bytes) -> bool:
    minified = len(raw) > 5000 and len(raw) > 1000 * raw.count(b"\n")
    return minified or _GENERATED_HEADER.search(raw[:1000]) is not None


def subject_of(path: str) -> str:
    """The name that a module shares with its test and its page: `tests/test_cart.py` is cart."""
    *folders, name = path.split("/")
    name = re.sub(r"^test_|[_-](test|spec)s?$|(?<=[a-z])Tests?$", "", name.split(".")[0])
    if folders and name in ("__init__", "index", "mod", "tests", "test"):
        name = re.sub(r"^test_|_tests$", "", folders[-1])
    return name.lower().replace("-", "_").strip("_")
