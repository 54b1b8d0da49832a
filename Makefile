PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format

demo: .venv/.product
	@$(BIN)/plan-to-pr demo

test: lint
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

format: .venv/.tools
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

.venv/.product: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: run make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.tools: .venv/.product
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
