# Every target makes the environment first. Without make, see the README.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check
# uv takes a tenth of pip's time, but does not read pip's settings, such as a mirror's address.
INSTALLER ?= pip
install.pip := $(PIP)
install.uv := $(PIP) uv && $(BIN)/python -m uv pip install --quiet
# Python caches the bytecode of these folders' few useful files by itself, if it is allowed to.
SELDOM_IMPORTED := /(tests?|_vendored|third_party|contrib|pip|setuptools)/
unexport PYTHONDONTWRITEBYTECODE

.PHONY: reproduce site test lint lab record lock

reproduce: .venv/ready
	$(BIN)/python -m netsm4 reproduce --out results

site: reproduce
	$(BIN)/python -m netsm4 site results --out site

test: .venv/with-test
	$(BIN)/python -m pytest -n 2 --dist loadgroup --no-loadscope-reorder

lint: .venv/with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports

# JupyterLab serves the whole repository, so that a notebook's links to docs/ work.
lab: .venv/with-lab
	$(BIN)/python -m jupyterlab --ip 127.0.0.1 --ServerApp.root_dir=. notebooks/00-index.ipynb

# For maintainers: refresh data/modelled, the notebooks' outputs and the README's figure.
record: .venv/ready
	$(BIN)/python -m netsm4.course.record

# For maintainers: pin what pyproject.toml has gained, for all systems. The other pins stay.
lock: .venv/pyvenv.cfg
	$(PIP) uv
	$(BIN)/python -m uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

.venv/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or later is needed: make PYTHON=...' or 0)"
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

# pip would write the bytecode too, but of every file, and on one core.
define install
	$(install.$(INSTALLER)) --constraint requirements.lock --editable "$(1)"
	@$(BIN)/python -m compileall -qq -j 0 -x '$(SELDOM_IMPORTED)' .venv/lib lib || true
	@touch .venv/ready $@
endef

.venv/ready: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(call install,.)

# The same with one of pyproject.toml's extras.
.venv/with-%: pyproject.toml requirements.lock | .venv/pyvenv.cfg
	$(call install,.[$*])
