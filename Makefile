PYTHON ?= python3
BIN := .venv/bin
SOURCE := evaluation harnesses mcp_tools tasks

.PHONY: run studies test test-real lint lock

# More flags go in ARGS, as in: make run ARGS="--repeats 3"
# The model also runs where its engine could not be compiled, so that step may fail.
run: .venv/has-local
	-@$(BIN)/gta-harness compile
	$(BIN)/python -m harnesses.compare $(ARGS)

studies: .venv/has-local .venv/has-agentdojo
	$(BIN)/python -m tests.release.studies

test: .venv/has-dev .venv/has-agentdojo
	$(BIN)/python -m pytest -n auto --dist loadfile $(ARGS)

test-real: .venv/has-dev .venv/has-agentdojo .venv/has-local .venv/has-models .venv/has-ray .venv/has-search
	$(BIN)/gta-harness compile
	$(BIN)/python -m pytest -m real $(ARGS)

lint: .venv/has-dev
	$(BIN)/ruff check $(SOURCE) tests docs
	$(BIN)/ruff format --check $(SOURCE) tests docs
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Pins that still fit pyproject.toml are kept.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# The lock is given as constraints, so one file pins every extra and each target installs only its own.
.venv/has-%: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable '.[$*]'
	@touch $@
