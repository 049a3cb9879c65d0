PYTHON ?= python3
BIN := .venv/bin
COMMITS ?= 5
# One more than the cores, since many tests wait.
JOBS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

.PHONY: demo test faults lint lock

# Describes this repository's latest commits as a pull request.
demo: .venv/.installed
	@$(BIN)/autopr generate --base HEAD~$(COMMITS) --head HEAD

test: .venv/.installed
	PATH="$(CURDIR)/.tools/bin:$$PATH" $(BIN)/pytest -n $(JOBS) --dist worksteal $(ARGS)

# Each kind of fault at each outside call, which takes about half an hour on two cores.
faults: .venv/.installed
	$(MAKE) test ARGS="tests/entrypoints/test_faults.py --every-fault --junit-xml=.faults.xml -o junit_family=xunit1"
	@grep -o 'name="faults" value="[0-9]*' .faults.xml | awk -F'"' '{ n += $$4 } END { print n, "faults survived" }'

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. The lock files hold hashes and no index address.
LOCK := uv pip compile --quiet $(ARGS) --universal --generate-hashes --no-header --python-version 3.11 pyproject.toml
NO_TERMINAL := $(addprefix --no-emit-package ,rich pygments shtab)
NO_MODEL := $(addprefix --no-emit-package ,openai httpx2 httpx2-jsfetch httpcore2 h11 anyio idna sniffio truststore jiter jinja2 markupsafe pyyaml)
lock:
	$(LOCK) $(NO_TERMINAL) -o requirements.txt
	$(LOCK) --constraint requirements.txt $(NO_TERMINAL) $(NO_MODEL) -o requirements-create.txt
	$(LOCK) --group dev --extra mcp --extra serve --constraint requirements.txt -o requirements-dev.txt
	$(LOCK) --extra semantic --constraint requirements-dev.txt -o requirements-semantic.txt

# The wheels are kept, so that the tests can install autopr and run its action without a network.
# The lock is whole. Left to resolve, an older pip passes over a pin for any newer release of `name[extra]`.
.venv/.installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip download --quiet --no-deps --require-hashes -r requirements-dev.txt --dest .venv/wheels
	$(BIN)/pip install --quiet --no-deps --no-index --find-links .venv/wheels -r requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/pip check
	@touch $@
