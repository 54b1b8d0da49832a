"""Detection, and the reading of commands, manifests and output. The samples are model-written."""

import json
import os

import pytest

from plan_to_pr.core.checks_config import ChecksConfig
from plan_to_pr.gates.change import Change
from plan_to_pr.gates.coverage_report import missed_lines
from plan_to_pr.gates.files import EditedFiles
from plan_to_pr.gates.manifests import changes_dependencies
from plan_to_pr.gates.narrowing import narrower_for
from plan_to_pr.gates.results import read_results
from plan_to_pr.workspace.detect import resolve_projects
from plan_to_pr.workspace.excerpt import failure_excerpt
from plan_to_pr.workspace.repository import Repository

PACKAGE = json.dumps({"scripts": {"test": "vitest run"}})
PYTEST = "[tool.pytest.ini_options]\n"


@pytest.mark.parametrize(
    ("files", "tests"),
    [
        ({"pyproject.toml": PYTEST, "uv.lock": ""}, {"": "uv run pytest -q"}),
        ({"pyproject.toml": PYTEST, "poetry.lock": ""}, {"": "poetry run pytest -q"}),
        (
            {"tests/test_a.py": "class A(TestCase): ..."},
            {"": "python3 -m unittest discover -s tests"},
        ),
        (
            {"package.json": PACKAGE, "pnpm-lock.yaml": "", "libs/a/package.json": PACKAGE},
            {"": "pnpm run test"},
        ),
        ({"package.json": PACKAGE, "bun.lock": ""}, {"": "bun run test"}),
        (
            {"go.mod": "", "web/package.json": PACKAGE, "examples/a/Cargo.toml": ""},
            {"": "go test ./...", "web": "npm run test"},
        ),
        (
            {"a/Cargo.toml": "", "b/pom.xml": ""},
            {"": "", "a": "cargo test --no-fail-fast", "b": "mvn -B test"},
        ),
    ],
)
def test_each_projects_test_command_is_detected(world, files, tests):
    world.commit(files)
    repo = Repository.containing(world.repo)
    found = resolve_projects(ChecksConfig(), repo, repo.resolve("HEAD"))
    assert {folder: commands.test for folder, commands in found.items()} == tests


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        (
            "\x1b[31mFAILED\x1b[0m t.py::test_a[x - y] - assert 0\r\n1 failed, 2 passed in 1s",
            "t.py::test_a[x - y]",
        ),
        ("ERROR tests/t.py\n2 passed, 1 error in 0.1s", "tests/t.py::"),
        ("ERROR: a (unittest.loader._FailedTest.tests.a)\nRan 3 tests in 0.1s", "tests/a.py::"),
        (
            " FAIL  a.spec.ts > cart > adds\n      Tests  1 failed | 2 passed (3)",
            "a.spec.ts::cart > adds",
        ),
        ("FAIL a.test.js\n  ● adds\nTests:       1 failed, 2 passed, 3 total", "a.test.js::adds"),
        ("  2 passing (3ms)\n  1 failing\n\n  1) cart\n       adds:\n     Error", "::cart adds"),
        ("✔ sums (1.2ms)\n✖ adds (0.5ms)\n✖ failing tests:\n", "::adds"),
        ("(pass) sums [0.1ms]\n(fail) adds [0.52ms]\n", "::adds"),
        ("--- FAIL: TestAdd (0.00s)\nFAIL\tshop/cart\t0.1s\nok  \tshop/tax\t0.1s", "::TestAdd"),
        ("test cart::sums ... ok\ntest cart::adds ... FAILED\n", "::cart::adds"),
        (
            "[ERROR] a.CartTest.adds -- Time elapsed: 0.1 s <<< FAILURE!\n"
            "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0",
            "::a.CartTest.adds",
        ),
    ],
)
def test_a_failure_among_passing_tests_is_named(output, failed):
    results = read_results(output)
    assert (results.failed, results.any_passed, results.none_ran) == ({failed}, True, False)


@pytest.mark.parametrize(
    ("command", "file", "narrowed"),
    [
        (
            "uv run pytest -q tests --cov src",
            "tests/test_a b.py",
            "uv run pytest -q --cov src -rfEp --maxfail=0 'tests/test_a b.py'",
        ),
        (
            "npm test",
            "src/a.spec.ts",
            "node_modules/.bin/vitest run --reporter=verbose src/a.spec.ts",
        ),
        ("go test -race ./...", "src/a_test.go", "go test -race -v ./src"),
        ("pytest tests", "src/test_a.py", None),
        ("make db && pytest", "tests/test_a.py", None),
        ("make test", "tests/test_a.py", None),
    ],
)
def test_only_a_plain_call_of_a_known_runner_is_narrowed(command, file, narrowed):
    narrower = narrower_for(command, ["tests/test_a.py", "src/a.py"], PACKAGE)
    assert (narrower.command([file]) if narrower and narrower.runs(file) else None) == narrowed


@pytest.mark.parametrize(
    ("path", "template", "locks"),
    [
        ("package.json", '{"scripts": {"dependencies": "@"}, "size-limit": "@"}', False),
        ("web/package.json", '{"devDependencies": {"a": "@"}}', True),
        ("pyproject.toml", "[tool.ruff]\nline-length = @", False),
        ("pyproject.toml", '[tool.setuptools]\npackages = ["a@"]', False),
        ("pyproject.toml", '[project]\nversion = "@"', True),
        ("pyproject.toml", '[dependency-groups]\ndev = ["a==@"]', True),
        ("pyproject.toml", '[tool.poetry.group.dev.dependencies]\na = "@"', True),
        ("Cargo.toml", '[target.unix.dependencies]\na = "@"', True),
        ("requirements.txt", "a==1  # note @", False),
        ("go.mod", "require a v@", True),
    ],
)
def test_a_lock_file_follows_only_dependencies(path, template, locks):
    before, after = ({path: template.replace("@", digit)} for digit in "12")
    assert changes_dependencies(Change.editing(EditedFiles(before), after), path) == locks


def test_a_failure_at_either_end_of_a_very_long_log_is_shown():
    log = "E  first\n" + "noise\n" * 50_000 + "E  second\n" + "noise\n" * 100
    assert "noise\n[49,985 lines left out]\n" in failure_excerpt(log)
    assert [line for line in failure_excerpt(log).split("\n") if line[0] == "E"] == [
        "E  first",
        "E  second",
    ]


def test_a_cobertura_report_is_read_through_its_sources(tmp_path):
    lines = '<line number="1" hits="2"/><line number="4" hits="0"/>'
    sources = f"<sources><source>{tmp_path}/api/src</source></sources>"
    report = tmp_path / "coverage.xml"
    report.write_text(f'<coverage>{sources}<class filename="a.py">{lines}</class></coverage>')
    assert missed_lines(report, tmp_path, "api", ["api/src/a.py"]) == {"api/src/a.py": {4}}
    report.write_text("SF:src/a.py\nDA:1,0\n")
    assert missed_lines(report, tmp_path, "api", ["api/src/a.py"]) == {"api/src/a.py": {1}}
    os.truncate(report, 64_000_001)
    assert missed_lines(report, tmp_path, "api", ["api/src/a.py"]) is None
    report.write_text("<coverage>")
    assert missed_lines(report, tmp_path, "api", ["api/src/a.py"]) is None
