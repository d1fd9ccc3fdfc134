PYTHON ?= python3
VENV   ?= .venv
BIN    := $(abspath $(VENV))/bin
PIP    := $(BIN)/python -m pip --quiet --disable-pip-version-check

export PATH := $(BIN):$(PATH)

.PHONY: demo test test-fast stress lint docs bench agda

demo: $(VENV)/.runtime agda
	@$(BIN)/agentkit demo

test: $(VENV)/.development agda
	$(BIN)/pytest --numprocesses auto --dist worksteal $(ARGS)

test-fast: $(VENV)/.development agda
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "not slow" $(ARGS)

stress: $(VENV)/.development agda
	STRESS_KILLS=200 $(BIN)/pytest --numprocesses auto tests/stress tests/install/test_round_trip.py

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.runtime
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

bench: $(VENV)/.development
	$(BIN)/python -m benchmarks $(ARGS)

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "agentkit needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml requirements-dev.txt | $(VENV)/pyvenv.cfg
	$(PIP) install --constraint requirements-dev.txt --editable .
	@touch $@

$(VENV)/.development: $(VENV)/.runtime
	$(PIP) install --requirement requirements-dev.txt
	@touch $@

# The wheel is only for machines with no Agda. 2.7.0.1, the newer one, lacks Agda's data files.
agda: $(VENV)/.runtime
	@command -v agda >/dev/null || $(PIP) install agda==2.7.0
