# `make help` lists the commands. Only make and Python 3.11 or newer are needed.
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.SUFFIXES:
.SECONDEXPANSION:

PYTHON ?= python3
export EVOREC_DATA ?= $(CURDIR)/data
# These count only as arguments of make. Shells export such names for other reasons.
argument = $(if $(filter command,$(origin $1)),$($1))
OWN_DATA := $(call argument,DATA)
VERIFY_OPTIONS := $(addprefix --tolerance ,$(call argument,TOLERANCE))
ifneq ($(call argument,SCHEDULER),)
export EVOREC_SCHEDULER := $(SCHEDULER)
endif
# Quick runs are mostly start-up, so JOBS of them go side by side, each on one core.
JOBS := 2
ONE_CORE := NUMBA_NUM_THREADS=1 OMP_NUM_THREADS=1

# --- The environment: the conda one if it is active, and else .venv from exact pins ---------------

ifneq ($(and $(CONDA_PREFIX),$(filter evorec,$(notdir $(CONDA_PREFIX)))),)
BIN := $(CONDA_PREFIX)/bin
INSTALLED :=
else
BIN := .venv/bin
INSTALLED := .venv/installed
endif
export PATH := $(abspath $(BIN)):$(PATH)
PIPELINE := $(BIN)/python -m evorec.compendium
# uv does not read pip's settings, so it is handed the index that pip would install from.
UV := index=$$(for section in :env: install global; do \
	  $(BIN)/pip config list | sed -n "s/^$$section\.index-url='\(.*\)'$$/\1/p"; done | head -n 1); \
	env $${index:+UV_DEFAULT_INDEX="$${UV_DEFAULT_INDEX:-$$index}"} $(BIN)/uv

.venv/installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Set PYTHON=...")'
	@echo "Setting up .venv"
	@test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	@.venv/bin/pip install -q --disable-pip-version-check "$$(grep '^uv==' requirements.lock)"
	@$(UV) pip install -q --compile-bytecode --python .venv -r requirements.lock -e .
	@touch $@

# --- Runs: one for each notebooks/STUDY/full/NOTEBOOK[.VARIANT].yaml ------------------------------

RUNS := $(subst /full/,/,$(patsubst notebooks/%.yaml,%,$(sort $(wildcard notebooks/*/full/*.yaml))))
STUDIES := $(sort $(patsubst %/,%,$(dir $(RUNS))))
QUICK_RUNS := $(sort $(basename $(RUNS)))
TUTORIALS := $(wildcard notebooks/*.ipynb)
NOTEBOOKS := $(QUICK_RUNS:%=notebooks/%.ipynb) $(TUTORIALS)
# The folders are listed because their times show that a study or a run has gone.
PAGES := $(wildcard src/evorec/compendium/*.py src/evorec/report/*.py \
	notebooks/*/README.md notebooks/*/study.yaml notebooks/*/full notebooks/.)
# The API reference is made from the sources' docstrings.
MANUAL := $(shell find docs) $(if $(wildcard src),$(shell find src -name '*.py')) CHANGELOG.md $(TUTORIALS)

notebook = notebooks/$(basename $1).ipynb
settings = notebooks/$(dir $1)full/$(notdir $1).yaml
records = $(patsubst %,$1/%/run.json,$2)

ifneq ($(OWN_DATA),)
# Your own ratings get a folder named after the file and its content.
SUM := $(shell cksum < "$(OWN_DATA)" | cut -d' ' -f1)
$(if $(SUM),,$(error There is no file $(OWN_DATA)))
WORK := build/own/$(shell basename "$(OWN_DATA)" | tr -c 'A-Za-z0-9._\n' -)-$(SUM)
REPORTS := $(WORK)/reports
RUN_OPTIONS := --data "$(OWN_DATA)"
RUNS := $(filter $(QUICK_RUNS),$(RUNS))
STUDIES := $(sort $(patsubst %/,%,$(dir $(RUNS))))
else
WORK := build/full
REPORTS := reports
COLLECT_OPTIONS := --readme README.md
endif

# Each run writes run.d, which names the modules that it imported or the data set that it lacked.
once_there = $(if $(shell ls $(DATA_FOLDER)/$1 2>/dev/null),due)
DATA_FOLDER := $(if $(filter ~/%,$(EVOREC_DATA)),~/"$(EVOREC_DATA:~/%=%)","$(EVOREC_DATA)")
unless_recorded = $(if $(wildcard $(@D)/run.d),,due)
include $(wildcard $(RUNS:%=$(WORK)/%/run.d) $(QUICK_RUNS:%=build/quick/%/run.d))

$(call records,$(WORK),$(RUNS)): $(WORK)/%/run.json: $$(call notebook,$$*) $$(call settings,$$*) requirements.lock $$(unless_recorded) | $(INSTALLED)
	@$(PIPELINE) run $(call notebook,$*) $(@D) --settings $(call settings,$*) $(RUN_OPTIONS)

$(call records,build/quick,$(QUICK_RUNS)): build/quick/%/run.json: $$(call notebook,$$*) requirements.lock $$(unless_recorded) | $(INSTALLED)
	@$(PIPELINE) run $(call notebook,$*) $(@D)

# A run that reads other runs' results names them in a rules file beside its notebook.
include $(wildcard notebooks/*/*.mk)

study_records = $(call records,$(WORK),$(filter $1/%,$(RUNS)))
$(STUDIES:%=$(WORK)/%.collected): $(WORK)/%.collected: $$(call study_records,$$*) $(PAGES)
	@$(PIPELINE) collect $(REPORTS) $(dir $(call study_records,$*)) $(COLLECT_OPTIONS)
	@touch $@

$(WORK)/site/index.html: $(STUDIES:%=$(WORK)/%.collected) $(MANUAL)
	@$(PIPELINE) site $(REPORTS) $(WORK) $(@D)

build/quick/site/index.html: $(call records,build/quick,$(QUICK_RUNS)) $(PAGES) $(MANUAL)
	@$(PIPELINE) collect build/quick/reports $(QUICK_RUNS:%=build/quick/%)
	@$(PIPELINE) site build/quick/reports build/quick $(@D)

# --- Commands -------------------------------------------------------------------------------------

COMMANDS := all quick verify test lint lab notebooks bench lock clean help due
$(foreach study,$(filter $(COMMANDS),$(STUDIES)),$(error Rename notebooks/$(study): make has a target of that name))
.PHONY: $(COMMANDS) $(STUDIES)
# Every full run already uses all the cores, and the studies share one ledger.
ifneq ($(MAKECMDGOALS),build/quick/site/index.html)
.NOTPARALLEL:
endif

all: $(WORK)/site/index.html ## Run every study in full, and write reports/ and the site (DATA=FILE: on your ratings)

$(STUDIES): %: $(WORK)/%.collected

quick: $(INSTALLED) ## The same pipeline at the notebooks' quick settings, into build/quick (JOBS=2: runs at once)
	@$(ONE_CORE) $(MAKE) --no-print-directory -j $(JOBS) build/quick/site/index.html

verify: ## Rerun everything into build/verify, and compare with reports/
	@$(MAKE) --no-print-directory WORK=build/verify REPORTS=build/verify/reports COLLECT_OPTIONS= $(STUDIES)
	@$(PIPELINE) verify reports build/verify/reports $(VERIFY_OPTIONS)

test: lint ## Linters, types, tests, and every notebook against its stored outputs
	$(BIN)/pytest -q -n $(JOBS) --dist loadfile tests
	$(ONE_CORE) $(BIN)/pytest -q -n $(JOBS) --dist loadscope --nbval --nbval-current-env $(NOTEBOOKS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lab: $(INSTALLED) ## Open the notebooks in JupyterLab
	$(BIN)/jupyter lab notebooks

notebooks: $(INSTALLED) ## Store fresh outputs in the notebooks, after a change that moves their numbers
	@$(PIPELINE) refresh $(NOTEBOOKS)

build/peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install -q -r $<
	@touch $@

BENCHMARKS := peers gowalla grid optimizers measures studies serving compare evolved large_log scale
bench: $(INSTALLED) build/peers/installed ## Speed beside other libraries, of every model and call, and at scale
	for name in $(BENCHMARKS); do $(BIN)/python benchmarks/$$name.py || exit; done

lock: $(INSTALLED) ## Pin the dependencies in pyproject.toml again
	@$(UV) pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate -o requirements.lock

clean: ## Delete runs and caches. Downloads, .venv, reports/ and reports on your own data stay
	rm -rf $(filter-out build/own,$(wildcard build/*)) .*_cache .hypothesis
	find src tests -name __pycache__ -prune -exec rm -rf {} +

help: ## This list
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-10s %s\n", $$1, $$2}' Makefile
	@echo "  make STUDY      One of: $(STUDIES)"
