PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint install

install: .venv/installed

demo: install
	$(BIN)/nsqa demo

test: install
	$(BIN)/pytest

# mypy needs the code under its package name, so it gets a link called nsqa.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .venv/source && ln -sfn ../.. .venv/source/nsqa
	cd .venv/source && ../bin/mypy --config-file nsqa/pyproject.toml nsqa/*.py nsqa/kg nsqa/model nsqa/pipelines

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,ray,serve,transformers]"
	touch $@
