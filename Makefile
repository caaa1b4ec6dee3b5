# Every target sets up what it needs in .venv. Only Python 3.11 or later is assumed.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check
INSTALL := $(PIP) install --quiet -c constraints.txt

.PHONY: demo test lint format check-install

demo: $(VENV)/.runtime
	$(BIN)/butfor ask examples/orchard.txt
	@mkdir -p demo
	$(BIN)/butfor generate -n 48 --nodes 3-4 --types binary,categorical --noise all -o demo/items.jsonl
	$(BIN)/butfor eval demo/items.jsonl --out demo/run

test: lint
	$(BIN)/pytest -q

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.development
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# Installs from a wheel and from the last commit, each with its dependencies in an empty
# environment, and asks a question from outside the checkout.
check-install: $(VENV)/.created
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(PIP) wheel --quiet --no-deps --wheel-dir "$$scratch" .; \
	cp examples/orchard.txt "$$scratch"; \
	for source in "$$scratch"/*.whl "git+file://$(CURDIR)"; do \
		$(PYTHON) -m venv --clear "$$scratch/venv"; \
		"$$scratch/venv/bin/pip" --disable-pip-version-check install --quiet "$$source"; \
		(cd "$$scratch" && venv/bin/butfor ask orchard.txt); \
	done

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("butfor needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.runtime: $(VENV)/.created pyproject.toml constraints.txt
	$(INSTALL) -e .
	@touch $@

$(VENV)/.development: $(VENV)/.created pyproject.toml constraints.txt
	$(INSTALL) -e ".[dev,local,web,mcp,inspect,ray]"
	@touch $@ $(VENV)/.runtime
