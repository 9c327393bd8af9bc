PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

PIP := $(BIN)/python -m pip install --quiet --no-compile

.PHONY: demo test test-slurm lint format benchmark clean

demo: $(VENV)/.installed
	$(BIN)/vesselbench demo

# A worker for each core, so each gets one thread.
test: lint
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal

# Starts a one-node SLURM of its own, and stops it. It needs Debian's slurm-wlm and munge.
test-slurm: $(VENV)/.installed-dev
	$(BIN)/pytest -m slurm

lint: $(VENV)/.installed-dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/vesselbench leaderboard check

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Most need the databases in VESSELBENCH_DATA.
benchmark: $(VENV)/.installed
	$(PIP) --editable '.[benchmarks]'
	$(BIN)/python benchmarks/training.py
	$(BIN)/python benchmarks/omp.py
	$(BIN)/python benchmarks/scoring.py --kind 8-bit
	$(BIN)/python benchmarks/scoring.py --kind float32
	$(BIN)/python benchmarks/scoring.py --kind structure
	$(BIN)/python benchmarks/sweep.py
	$(BIN)/python benchmarks/scale.py harness
	$(BIN)/python benchmarks/scale.py interrupt
	$(BIN)/python benchmarks/scale.py growth

clean:
	rm -rf $(VENV) dist .hypothesis .*_cache

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(PIP) --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ $(VENV)/.installed
