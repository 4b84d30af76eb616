PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint mutation bench

demo: .venv/runtime
	$(BIN)/ac15 demo

test: .venv/dev
	$(BIN)/pytest -n 2

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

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

.venv/runtime: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/dev: .venv/runtime
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
