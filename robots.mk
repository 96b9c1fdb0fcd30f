# Gazebo and YARP, each in an environment from conda-forge. Neither is needed for `make demo` or `make test`.
MICROMAMBA ?= micromamba
SOURCES := $(shell find mil_hand_detection -type f | grep -Ev '/(msg|srv|__pycache__)/|\.so$$')
COMPILED := requirements.txt requirements-ros.txt pyproject.toml setup.py MANIFEST.in CMakeLists.txt package.xml $(CPP) $(wildcard msg/* srv/*)
inside = $(MICROMAMBA) run --prefix "$(CURDIR)/.envs/$(1)"
# The tests have no network, so the features' weights are fetched first.
FETCH_WEIGHTS := from mil_hand_detection import HandDetector; HandDetector()

.PHONY: gazebo yarp sim record icub test-gazebo test-yarp
.PRECIOUS: .envs/%/.conda .envs/%/.compiled

gazebo yarp: %: .envs/%/.package

sim record: gazebo
	$(call inside,gazebo) mil-hand $@ $(ARGS)

icub: yarp
	$(call inside,yarp) mil-hand icub --config config/icub.yaml $(ARGS)

test-gazebo test-yarp: test-%:
	@if [ -f .envs/$*/.conda ]; then \
		$(MAKE) --no-print-directory $* && $(call inside,$*) python -P -c "$(FETCH_WEIGHTS)" && \
		$(call inside,$*) test/robots/loopback pytest test/robots/$* -rfEsP $(ARGS); \
	else \
		echo "Skipped: there is no $* environment. \`make $*\` builds it."; \
	fi

.envs/%/.conda: envs/%.yml
	@command -v $(MICROMAMBA) >/dev/null || { echo "This needs micromamba: https://mamba.readthedocs.io"; exit 1; }
	$(MICROMAMBA) create --yes --quiet --override-channels --channel conda-forge --prefix "$(CURDIR)/.envs/$*" --file $<
	@touch $@

# Built from a copy, so that no binary or stale file passes between this environment and the checkout.
.envs/%/.compiled: .envs/%/.conda $(COMPILED)
	rm -rf .envs/$*/source && mkdir .envs/$*/source
	@cp -r --parents $(COMPILED) $(SOURCES) $(wildcard README.md) LICENSE launch config resource .envs/$*/source
	$(call inside,$*) python -m pip install --quiet --no-compile -r requirements-ros.txt pytest
	$(call inside,$*) python -m pip install --quiet --no-compile .envs/$*/source
	@touch $@

# A change to Python alone needs no compiler.
.envs/%/.package: .envs/%/.compiled $(SOURCES)
	@cp --parents $(SOURCES) .envs/$*/lib/python3.11/site-packages
	@touch $@
