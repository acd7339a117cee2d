# The first of these that runs. Asked from /, where pyenv does not see .python-version.
PYTHON ?= python$(shell cat .python-version) python3.15 python3
FOUND = $(shell cd / && for python in $(PYTHON); do \
	$$python -c 'import sys; print(sys.executable)' 2>/dev/null && break; done)
VENV ?= .venv
BIN := $(VENV)/bin
# Without a wheel, pip would start compiling a library.
INSTALL := $(BIN)/python -m pip install --quiet --only-binary :all: --constraint constraints.txt

.PHONY: demo test lint install venv

demo: $(VENV)/core
	$(BIN)/nsqa demo

install: $(VENV)/everything

venv: $(VENV)/pyvenv.cfg

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pyright --pythonpath $(BIN)/python
	PYTHONPATH=.typing $(BIN)/lint-imports --no-cache

$(VENV)/pyvenv.cfg:
	$(or $(FOUND),$(error nsqa needs Python 3.14 or later; name it with PYTHON=)) -m venv $(VENV)

$(VENV)/core: pyproject.toml constraints.txt | venv
	$(INSTALL) --editable .
	touch $@

$(VENV)/everything: pyproject.toml constraints.txt | venv
	$(INSTALL) --editable ".[dev,ray,serve,transformers]"
	touch $@ $(VENV)/core
