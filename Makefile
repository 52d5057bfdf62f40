PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint peers bench bench-quick

run: .venv/base
	$(BIN)/cardrank score data/example.txt
	$(BIN)/cardrank showdown data/showdowns.txt
	$(BIN)/cardrank score data/holdem.csv --game holdem
	$(BIN)/cardrank equity data/spots.csv
	$(BIN)/cardrank players data/histories
	mkdir -p out
	$(BIN)/cardrank deal --game camel --rows 1000000 --seed 1 -o out/hands.txt --force
	$(BIN)/cardrank score out/hands.txt -o out/ranked.parquet

test: .venv/test
	$(BIN)/python -m pytest -q -n 2 --dist loadfile

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

peers: .venv/peers

bench: .venv/peers
	$(BIN)/python benchmarks/run.py --docs

bench-quick: .venv/peers
	$(BIN)/python benchmarks/run.py --quick

# Each of these files records that a set of packages is installed.
.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q "pip>=25.1"
	$(BIN)/python -m pip install -q -e .
	touch $@

.venv/extras: .venv/base
	$(BIN)/python -m pip install -q -e ".[dask,plot,s3]"
	touch $@

# s3fs holds botocore back, and moto's boto3 must match it. Left to find that out, pip tries
# hundreds of old versions of other packages.
.venv/test .venv/lint .venv/peers: .venv/extras
	$(BIN)/python -m pip install -q --group $(@F) \
		"boto3<=$$($(BIN)/python -c 'import botocore; print(botocore.__version__)')"
	touch $@
