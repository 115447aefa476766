PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo install test test-cuda

demo: install
	$(BIN)/reasoner demo

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 NUMBA_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup --durations 10

test-cuda: .venv/installed-dev
	$(BIN)/python benchmarks/kernels.py cuda
	$(BIN)/pytest tests/gpu tests/models

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable '.[dev]'
	touch $@ .venv/installed
