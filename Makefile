PYTHON ?= python3
VENV ?= .venv
CONSTRAINTS = constraints.txt
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install --quiet --constraint $(CONSTRAINTS)

.PHONY: run test test-all test-lowest lint docs bench faults

run: $(VENV)/.run
	$(BIN)/magicseeds run quickstart

test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile -m 'not slow and not long' $(ARGS)

# Many slow tests wait for a server, so three processes keep two cores busy. A -m in ARGS overrides this one.
test-all: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses 3 --dist loadfile -m '' $(ARGS)

# All the tests in a venv of their own, with each direct dependency at the lowest version that pyproject.toml allows.
test-lowest:
	$(MAKE) test-all VENV=.venv-lowest CONSTRAINTS=build/lowest.txt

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

# A warning, such as a bad link or anchor, is an error. Every page is read again, since its docstrings may have changed.
SITE = build/site
docs: $(VENV)/.docs
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs/site --doctree-dir $(SITE).doctrees . $(SITE)
	@echo "Open $(SITE)/index.html"

faults: $(VENV)/.dev
	MAGICSEEDS_FAULT_RUNS=42 $(BIN)/python -m pytest --numprocesses 3 tests/pipeline/engine/test_fault_injection.py

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ARGS)

# Each "NAME>=VERSION" becomes NAME==VERSION, but for the build's own requirements.
build/lowest.txt: pyproject.toml
	mkdir -p build
	sed -n '/^requires =/!s/.*"\([a-z][a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2/p' $< | sort -u > $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml $(CONSTRAINTS) | $(BIN)/python
	$(PIP) --editable .
	touch $@

$(VENV)/.docs: pyproject.toml $(CONSTRAINTS) | $(BIN)/python
	$(PIP) --editable '.[docs]'
	touch $@ $(VENV)/.run

$(VENV)/.dev: pyproject.toml $(CONSTRAINTS) | $(BIN)/python
	$(PIP) --editable '.[dev,docs]'
	touch $@ $(VENV)/.run $(VENV)/.docs
