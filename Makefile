PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test lint bench faults

run: $(VENV)/.run
	$(BIN)/magicseeds run quickstart

# Many tests wait for a server, so three processes keep two cores busy.
test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses 3 --dist loadfile $(ARGS)

# mypy and import-linter find the packages under their installed names through a tree of links.
lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typed/magicseeds
	ln -sfn ../../../package/__init__.pyi build/typed/magicseeds/
	ln -sfn ../../../core build/typed/magicseeds/core
	ln -sfn ../../../pipeline build/typed/magicseeds/pipeline
	MYPYPATH=build/typed $(BIN)/mypy -p magicseeds -p benchmarks
	PYTHONPATH=build/typed $(BIN)/lint-imports --no-cache

faults: $(VENV)/.dev
	MAGICSEEDS_FAULT_RUNS=42 $(BIN)/python -m pytest --numprocesses 3 tests/pipeline/test_faults.py

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ $(VENV)/.run
