PYTHON ?= python3
BIN := .venv/bin
RUNTIME = $$($(BIN)/python -m codemods.verify.runtimes $(1))
SNAPSHOTS := codemods/api/snapshots

.PHONY: demo test quick lint examples record docs snapshots survey libraries benchmark training-cost

.venv/ready: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -e '.[tensorflow,dev]'
	$(BIN)/python -m compileall -q codemods
	touch $@

demo: .venv/ready
	$(BIN)/python -m codemods.commands.demo

test: .venv/ready
	$(BIN)/pytest -q -n auto

quick: .venv/ready
	$(BIN)/pytest -q -m 'not tensorflow and not legacy'

lint: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Rewrites after/ and findings.txt of the examples, and never their numbers.
examples: .venv/ready
	$(BIN)/pytest -q tests/test_examples.py --update -k 'fix_turns_before$(if $(RULE), and $(RULE))'

record: .venv/ready
	$(BIN)/python -m codemods.verify.proof $(RULE)

docs: .venv/ready
	rm -rf docs/rules && mkdir docs/rules
	$(BIN)/python -m codemods.report.rule_docs
	PYTHONPATH=tests $(BIN)/python -m survey.page

survey: .venv/ready
	PYTHONPATH=tests $(BIN)/python -m survey $(FAMILY)

libraries: .venv/ready
	$(BIN)/pytest -q tests/support/test_library_support.py --costly

benchmark: .venv/ready
	$(BIN)/python tests/benchmark.py $(TREE)

training-cost: .venv/ready
	$(BIN)/python tests/training_cost.py

snapshots: .venv/ready
	for era in 1.15 2.4 2.15; do \
	  $(call RUNTIME,$$era) -I codemods/api/take_snapshot.py $(SNAPSHOTS)/$$era.tsv || exit; done
	$(call RUNTIME,today) -I codemods/api/take_snapshot.py $(SNAPSHOTS)/today.tsv $(SNAPSHOTS)/[12]*.tsv
