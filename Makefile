PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# Without npm, the tests of single sign-on skip.
PROVIDER := tests/oidc_provider

.PHONY: demo test lint docs bench

demo: .venv/installed
	$(BIN)/footnote demo

test: .venv/installed-dev $(if $(shell command -v npm),$(PROVIDER)/node_modules)
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python -m footnote.manual docs

bench: .venv/installed .venv-peers/installed
	$(BIN)/python -m benchmarks.speed "$(CORPUS)" "$(QUESTIONS)" .venv-peers/bin/python

ifeq ($(MAKECMDGOALS),bench)
$(if $(and $(CORPUS),$(QUESTIONS)),,$(error Run: make bench CORPUS=folder QUESTIONS=file.jsonl))
endif

.venv-peers/installed: benchmarks/speed/peers/requirements.txt
	@echo "Installing the peers into .venv-peers, which with PyTorch takes 6 GB."
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement $<
	touch $@

.venv/installed: pyproject.toml constraints.txt
	@echo "Installing into .venv, which takes a minute or two."
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev]'
	touch $@

$(PROVIDER)/node_modules: $(PROVIDER)/package.json
	cd $(PROVIDER) && npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@
