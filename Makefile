# PYTHON=python3.12 chooses the interpreter of a new .venv. ARGS goes to pytest, the demo or the benchmarks.
PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --no-compile
CPP := $(shell find mil_core_cpp -name '*.cpp' -o -name '*.hpp' -o -name '*.h')

# .venv has its own ROS 2, which must not mix with one that the shell has sourced.
unexport AMENT_PREFIX_PATH CMAKE_PREFIX_PATH PYTHONPATH LD_LIBRARY_PATH _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: install dev test test-install demo bench lint

install: .venv/.package
dev: .venv/.dev

test: dev
	$(BIN)/python -m pytest $(ARGS)

test-install: dev
	$(BIN)/python -m pytest test/check_installs.py $(ARGS)

demo: install
	$(BIN)/mil-hand demo $(ARGS)

bench: dev
	$(BIN)/python -m benchmarks $(ARGS)

lint: dev
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP)

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.ros: requirements-ros.txt | .venv/pyvenv.cfg
ifeq ($(shell uname -sm),Linux x86_64)
	$(PIP) -r requirements-ros.txt
else
	@echo "There are no ROS 2 wheels for this platform: installing the library and the offline commands only."
endif
	@touch $@

.venv/.package: .venv/.ros requirements.txt pyproject.toml setup.py CMakeLists.txt $(CPP) $(wildcard msg/* srv/* launch/*.py config/*)
	@echo "Compiling the core and the messages, which takes a minute or two."
	$(PIP) --editable .
	@touch $@

.venv/.dev: requirements-dev.txt | install
	$(PIP) -r requirements-dev.txt
	@touch $@

-include robots.mk
