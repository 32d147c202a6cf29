PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

# Tests start hundreds of interpreters, which should not each compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint browser test-images test-torch benchmark

demo: $(VENV)/.installed
	$(BIN)/autograder grade examples/class --out results/demo

test: $(VENV)/.developer browser lint
	$(BIN)/pytest --quiet -n auto --dist loadfile

lint: $(VENV)/.developer
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# As root on Debian, the distribution's Chromium; anywhere else, Playwright's.
browser: $(VENV)/.developer
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
	    || command -v google-chrome >/dev/null \
	    || { [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release && [ "$$(id -u)" = 0 ] \
	         && apt-get update -qq && apt-get install -qq --no-install-recommends chromium >/dev/null; } \
	    || $(BIN)/playwright install chromium

# Needs root on Debian.
test-images: $(VENV)/.developer
	apt-get update -qq && apt-get install -qq buildah debootstrap >/dev/null
	apt-get install -qq --no-install-recommends texlive-latex-base >/dev/null
	$(BIN)/pytest -m images

test-torch: $(VENV)/.developer
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pytest -m torch

benchmark: $(VENV)/.developer
	$(BIN)/python -m benchmarks.grading --large
	$(BIN)/python -m benchmarks.notebooks
	$(BIN)/python -m benchmarks.floors
	$(BIN)/python -m benchmarks.latency
	$(BIN)/python -m benchmarks.course
	$(BIN)/python -m benchmarks.written
	$(BIN)/python -m benchmarks.cluster
	$(BIN)/python -m benchmarks.marking

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e .
	touch $@

$(VENV)/.developer: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e '.[dev]'
	touch $@ $(VENV)/.installed
