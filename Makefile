PYTHON ?= python3
BIN := .venv/bin

# Tests start many processes, and without cached bytecode each would compile torch's source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install lint lint-page pytest test test-cuda

demo: install
	$(BIN)/reasoner demo

install: .venv/installed

test: .venv/installed-dev
	$(MAKE) --no-print-directory --jobs 2 lint pytest

lint: .venv/installed-dev lint-page
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The page's scripts are checked against the server's own OpenAPI schema. Only this needs Node.
lint-page: .venv/installed-dev node_modules/.package-lock.json
	mkdir -p build
	$(BIN)/python -m tests.serving.openapi > build/openapi.json
	npm run --silent lint

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

pytest: .venv/installed-dev
	OMP_NUM_THREADS=1 NUMBA_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup \
		--no-loadscope-reorder --durations 10

test-cuda: .venv/installed-dev
	$(BIN)/python benchmarks/kernels.py cuda
	$(BIN)/pytest tests/gpu tests/models

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable .
	touch $@

# uv installs torch's gigabytes in a quarter of pip's time, which every clean test run would spend.
.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install 'uv>=0.11'
	UV_HTTP_TIMEOUT=300 $(BIN)/uv pip install --system-certs --python $(BIN)/python --editable '.[dev]'
	touch $@ .venv/installed
