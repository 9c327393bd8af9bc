PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Without a GPU, ask for the release of torch that the CPU figures in docs/ were measured with.
# pip takes its CPU build, which is gigabytes smaller, from any source that it knows to have one.
CPU_TORCH := torch==2.13.0
PIP := $(BIN)/python -m pip install --quiet

.PHONY: demo test test-slurm lint format benchmark clean

demo: $(VENV)/.installed
	$(BIN)/vesselbench demo

test: lint
	$(BIN)/pytest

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

$(VENV)/.torch:
	$(PYTHON) -m venv $(VENV)
	nvidia-smi -L >/dev/null 2>&1 || $(PIP) '$(CPU_TORCH)'
	touch $@

$(VENV)/.installed: pyproject.toml | $(VENV)/.torch
	$(PIP) --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(VENV)/.torch
	$(PIP) --editable '.[dev]'
	touch $@ $(VENV)/.installed
