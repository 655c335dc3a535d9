PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Where Python may not write bytecode, every process would compile the package again.
COMPILE := $(BIN)/python -m compileall -q wsdlhunter
export URL

.PHONY: run test test-slow lint bench lock

# The address travels in the environment, so the shell never reads it as code.
run: $(VENV)/installed
	@$(COMPILE)
	@$(BIN)/wsdlhunter crawl $${URL:+"$$URL"}

test: $(VENV)/installed-dev
	@$(COMPILE)
	$(BIN)/pytest -n 3 -m 'not slow'

test-slow: $(VENV)/installed-dev
	@$(COMPILE)
	$(BIN)/pytest -n 3 -m slow

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

bench: $(VENV)/installed-dev
	@$(COMPILE)
	$(BIN)/python -m benchmarks

lock:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml \
		--extra ntlm --extra postgres --extra web -o requirements.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml \
		--all-extras -c requirements.txt -o requirements-dev.txt

$(VENV)/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "wsdlhunter needs Python 3.11 or later: name one with PYTHON=...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -r requirements.txt
	$(BIN)/pip install -q --no-deps -e .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed requirements-dev.txt
	$(BIN)/pip install -q -r requirements-dev.txt
	@touch $@

# pywb pins old versions of libraries that wsdlhunter uses, so it lives apart.
.venv-pywb/installed:
	$(PYTHON) -m venv .venv-pywb
	.venv-pywb/bin/pip install -q pywb==2.10.0 'setuptools<81'
	@touch $@
