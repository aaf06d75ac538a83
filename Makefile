PYTHON ?= python3
VENV ?= .venv
PEERS ?= .venv-peers
MODELS ?=
OUT ?= results
ARGS ?=
DEVICE ?= cuda
REFERENCE_MODELS ?= minilm,bert,gpt2,gpt2-medium@mixed,smollm2-135m,smollm2-360m@mixed,smollm2-1.7b@mixed
REFERENCE_OUT ?= results/references

comma := ,
MODEL := $(if $(MODELS),model=$(MODELS))
BIN := $(VENV)/bin
SWEEPS := $(basename $(notdir $(wildcard multirun/*.yaml)))

.DEFAULT_GOAL := help
.PHONY: help install run references report publish dashboard docs test test-cluster gpu-check bench $(SWEEPS)

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.* ## \(.*\)/\1|\2/p' Makefile | awk -F'|' '{printf "  %-13s %s\n", $$1, $$2}'
	@echo
	@for sweep in $$(printf '%s\n' $(SWEEPS) | sort -V); do \
		printf '  %-13s %s\n' $$sweep "$$(sed -n 's/^title: //p' multirun/$$sweep.yaml | tr -d '"')"; done
	@echo
	@echo '  Settings, as in: make table2 MODELS=gpt2,distilgpt2 OUT=results ARGS="limit=50"'

install: $(VENV)/.installed ## Make .venv, and install the project and its tools there

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14) and "Python 3.11, 3.12 or 3.13 is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	@touch $@

run: install ## Ask GPT-2 to name colours that it was not shown
	$(BIN)/python -m grounding.run $(if $(findstring $(comma),$(MODELS)),-m )$(MODEL) out="'$(OUT)'" $(ARGS)

$(SWEEPS): install
	$(BIN)/python -m grounding.run sweep=$@ $(MODEL) out="'$(OUT)'" $(ARGS)

references: install ## Remake the published scores that stand beside a scorecard
	$(BIN)/python -m grounding.run sweep=scorecard model=$(REFERENCE_MODELS) out="'$(REFERENCE_OUT)'" $(ARGS)
	$(BIN)/python -m grounding.report.export_references "$(REFERENCE_OUT)"

report: install ## Write OUT/report/index.html
	$(BIN)/python -m grounding.report "$(OUT)" $(ARGS)

publish: install ## Send the finished runs in OUT to W&B
	$(BIN)/python -m grounding.publish "$(OUT)" $(ARGS)

dashboard: install ## Build the W&B workspace that compares models
	$(BIN)/python -m grounding.dashboard "$(OUT)" $(ARGS)

docs: install ## Build the manual as a site in site/, and fail on a broken link
	$(BIN)/mkdocs build

test: install ## Run ruff, import-linter, mypy and pytest
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

test-cluster: install ## Run the tests that need Slurm or llama-server
	$(BIN)/pytest -m cluster $(ARGS)

gpu-check: install ## Test and time the engine, mixed precision, states, gradients, steering and one training on DEVICE (cuda or mps), with no download
	@$(BIN)/python -c 'import sys, torch; sys.exit(not torch.get_device_module("$(DEVICE)").is_available() and "torch sees no $(DEVICE) device.")'
	GROUNDING_TEST_DEVICE=$(DEVICE) HF_HUB_OFFLINE=1 $(BIN)/pytest -k 'not nnsight' \
		tests/models/local/engine/test_engine.py tests/models/local/test_precision.py \
		tests/models/local/editing tests/models/local/words tests/studies/steering \
		tests/studies/thesis/test_training.py::test_an_lstm_learns_the_frequencies_of_its_sentences $(ARGS)
	HF_HUB_OFFLINE=1 $(BIN)/python -m benchmarks.random_weights --device $(DEVICE)

bench: install $(PEERS)/.installed ## Time this project beside generate, lm-evaluation-harness and llama.cpp
	$(BIN)/python -m benchmarks.speed $(PEERS) $(ARGS)

$(PEERS)/.installed: benchmarks/peers/requirements.txt constraints.txt
	$(PYTHON) -m venv $(PEERS)
	CMAKE_ARGS=-DGGML_NATIVE=ON $(PEERS)/bin/python -m pip install --quiet \
		--no-binary llama-cpp-python -r benchmarks/peers/requirements.txt \
		$$(grep -E '^(torch|transformers)==' constraints.txt)
	@touch $@
