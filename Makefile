PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable

# Packages are installed uncompiled, so without a cache each process would compile its imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test pytest thorough sweep lint format bench fuzz eval

demo: .venv/.product
	@$(BIN)/plan-to-pr demo

test: lint pytest

pytest: .venv/.tools
	$(BIN)/pytest -q -n auto --dist worksteal

fuzz: .venv/.fuzz
	$(BIN)/python -m fuzz

# Also the tests that skip for time.
thorough: .venv/.tools
	THOROUGH=1 $(BIN)/pytest -q -n auto --dist worksteal

# SIGKILL in every distinct state. SWEEP is the fewest that must be survived.
sweep: .venv/.tools
	SWEEP=200 $(BIN)/pytest -q -n auto --dist worksteal tests/resume/test_kill_sweep.py

eval: .venv/.product
	@$(BIN)/python -m evaluation $(ARGS)

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-logo

format: .venv/.tools
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/.product
	@$(BIN)/python -m benchmarks.overhead $(ARGS)

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: run make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | .venv/pyvenv.cfg
	$(INSTALL) .
	@touch $@

.venv/.fuzz: pyproject.toml | .venv/pyvenv.cfg
	$(INSTALL) '.[fuzz]'
	@touch .venv/.product $@

.venv/.tools: pyproject.toml | .venv/pyvenv.cfg
	$(INSTALL) '.[dev]'
	@touch .venv/.product $@
