# Every target makes the environment first. Without make, see the README.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check

.PHONY: reproduce test lint lab record lock

reproduce: .venv/ready
	$(BIN)/python -m netsm4 reproduce --out results

test: .venv/ready-to-test
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/ready-to-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports

lab: .venv/ready
	$(BIN)/python -m jupyterlab --ip 127.0.0.1 notebooks

# For maintainers: refresh data/modelled, the notebooks' outputs and the README's figure.
record: .venv/ready
	$(BIN)/python -m netsm4.course.record

# For maintainers: pin every dependency again, for all systems.
lock: .venv/ready
	$(PIP) uv
	$(BIN)/python -m uv pip compile pyproject.toml --extra test --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

.venv/ready: pyproject.toml requirements.lock
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or later is needed: make PYTHON=...' or 0)"
	$(PYTHON) -m venv .venv
	$(PIP) --constraint requirements.lock --editable .
	@$(BIN)/python -m compileall -qq -j 0 .venv/lib lib || true  # what pip does, but on every core
	@touch $@

.venv/ready-to-test: .venv/ready
	$(PIP) --constraint requirements.lock --editable ".[test]"
	@touch $@
