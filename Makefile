PYTHON ?= python3
SERVERS ?= 8.0 9.6 mariadb
POSTGRES ?= 15 16 17 18
BIN := .venv/bin
# A file's tests stay in one process, so that the servers which they share start once.
PYTEST := $(BIN)/pytest -n 2 --dist loadfile

.PHONY: demo quick test long lint servers postgres sweeps mutation wheel lowest bench picture

demo: .venv/runtime
	$(BIN)/ac15 demo

quick: .venv/dev
	$(PYTEST) -m 'quick and not long and not sweep'

test: .venv/dev
	$(PYTEST)

long: .venv/dev
	$(PYTEST) -m 'long and not sweep'

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

servers: .venv/dev
	for server in $(SERVERS); do \
		AC15_TEST_SERVER=$$server $(PYTEST) -m 'servers and not sweep' || exit; done

# The tests that run on either engine, with PostgreSQL as the target.
postgres: .venv/dev
	for version in $(POSTGRES); do AC15_TEST_TARGET=postgresql AC15_TEST_POSTGRES=$$version \
		$(PYTEST) -m 'engines and not sweep' || exit; done

sweeps: .venv/dev
	$(BIN)/pytest -n 2 -m sweep
	AC15_TEST_TARGET=postgresql $(BIN)/pytest -n 2 -m 'engines and sweep'

wheel: .venv/runtime
	rm -rf build dist
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
	$(PYTHON) -m venv dist/env
	dist/env/bin/pip install --quiet -c constraints.txt dist/*.whl
	cd dist && env/bin/ac15 demo > demo.txt && tail -n 1 demo.txt

# The demo, with the lowest version of each dependency that pyproject.toml allows.
lowest:
	rm -rf build
	$(PYTHON) -m venv build/lowest
	$(PYTHON) .ci/lowest.py > build/lowest/pins.txt
	build/lowest/bin/pip install --quiet --no-compile -c build/lowest/pins.txt '.[dask,follow,postgres]'
	cd build/lowest && bin/ac15 demo > demo.txt && tail -n 1 demo.txt

# Any mutant of the rules that the tests let through fails the run.
mutation: .venv/dev
	rm -rf mutants
	$(BIN)/mutmut run --max-children 2 > /dev/null
	$(BIN)/mutmut results --all true > mutants/results
	! grep -v ': killed$$' mutants/results
	@echo "$$(grep -c ': killed$$' mutants/results) mutants of the rules, all killed"
	test -s mutants/results

bench: .venv/dev
	$(BIN)/python bench/run.py
	$(BIN)/python bench/postgres.py
	$(BIN)/python bench/joins.py
	$(BIN)/python bench/follow.py
	$(BIN)/python bench/pause.py
	$(BIN)/python bench/reset.py
	$(BIN)/python bench/dual.py

# The README's picture of the page to sign.
picture: .venv/runtime
	$(BIN)/python docs/images/picture.py

.venv/runtime: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[follow]'
	touch $@

.venv/dev: .venv/runtime
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
