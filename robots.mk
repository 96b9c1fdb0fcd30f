# Gazebo and YARP, each in an environment from conda-forge. Neither is needed for `make demo` or `make test`.
MICROMAMBA ?= micromamba
SOURCES := $(shell find mil_hand_detection -type f | grep -Ev '/(msg|srv|__pycache__)/|\.so$$')
inside = $(MICROMAMBA) run --prefix "$(CURDIR)/.envs/$(1)"

.PHONY: gazebo yarp sim record icub test-gazebo test-yarp
.PRECIOUS: .envs/%/.conda .envs/%/.compiled

gazebo yarp: %: .envs/%/.package

sim record: gazebo
	$(call inside,gazebo) mil-hand $@ $(ARGS)

icub: yarp
	$(call inside,yarp) mil-hand icub --config config/icub.yaml $(ARGS)

test-gazebo test-yarp: test-%:
	@if [ -f .envs/$*/.conda ]; then \
		$(MAKE) --no-print-directory $* && $(call inside,$*) pytest test/robots/$* -rsP $(ARGS); \
	else \
		echo "Skipped: there is no $* environment. \`make $*\` builds it."; \
	fi

.envs/%/.conda: envs/%.yml
	@command -v $(MICROMAMBA) >/dev/null || { echo "This needs micromamba: https://mamba.readthedocs.io"; exit 1; }
	$(MICROMAMBA) create --yes --quiet --override-channels --channel conda-forge --prefix "$(CURDIR)/.envs/$*" --file $<
	@touch $@

# Not editable, which would put this environment's binaries into the source tree, over those of .venv.
.envs/%/.compiled: .envs/%/.conda requirements-ros.txt pyproject.toml setup.py CMakeLists.txt $(CPP) $(wildcard msg/* srv/*)
	$(call inside,$*) python -m pip install --quiet --no-compile -r requirements-ros.txt pytest
	$(call inside,$*) python -m pip install --quiet --no-compile .
	@touch $@

# A change to Python alone needs no compiler.
.envs/%/.package: .envs/%/.compiled $(SOURCES)
	@cp --parents $(SOURCES) .envs/$*/lib/python3.11/site-packages
	@touch $@
