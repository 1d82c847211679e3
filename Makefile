PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# A sourced ROS 2 is used as it is, with the numpy that its messages were built against.
ifeq ($(shell test -n "$$ROS_DISTRO" && $(PYTHON) -c "import rclpy" 2>/dev/null && echo sourced),sourced)
VENV_FLAGS := --system-site-packages
PACKAGES := -e ".[cluster,test,lint,bench]" numpy==$(shell $(PYTHON) -c "import numpy; print(numpy.__version__)")
else ifeq ($(shell uname -sm),Linux x86_64)
PACKAGES := -e ".[ros,cluster,test,lint,bench]"
else
PACKAGES := -e ".[cluster,test,lint,bench]"
endif

GAZEBO ?= .gazebo
CONDA ?= $(shell command -v micromamba || command -v conda)
GAZEBO_PACKAGES := "python<3.14" pip gz-sim gz-sim-python=10 gz-math-python
LOAD_GAZEBO := -c "from odrace_ros.bodies.gazebo import load; load()"

CHECKED := $(addprefix test/,odneat world tasks simulation results mpda nodes/test_inbox.py bridge/test_fuzz.py)

# The pytest plugins of a sourced ROS 2 do not load under a current pytest.
export PYTEST_DISABLE_PLUGIN_AUTOLOAD := 1

.PHONY: run install test test-bounds lint bench gazebo test-gazebo

run: install
	$(BIN)/odrace swarm --body arena --hours 1

install: $(VENV)/installed

$(VENV)/installed: setup.py
	$(PYTHON) -m venv $(VENV_FLAGS) $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(PACKAGES)
	touch $(VENV)/COLCON_IGNORE $@

test: install
	$(BIN)/python -m pytest -p pytest_timeout

# The tests of compiled code and of the parsers again, with every index checked.
test-bounds: install
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest -p pytest_timeout $(CHECKED)

gazebo: $(GAZEBO)/installed

# A machine that has Gazebo's Python bindings uses them. Any other gets Gazebo from conda-forge.
$(GAZEBO)/installed: setup.py
	if $(PYTHON) $(LOAD_GAZEBO) 2>/dev/null; then \
		$(PYTHON) -m venv --system-site-packages $(GAZEBO) && \
		$(GAZEBO)/bin/python -m pip install --quiet --disable-pip-version-check $(PACKAGES); \
	else \
		test -n "$(CONDA)" || { echo "Gazebo comes from conda-forge: install micromamba or conda first." >&2; exit 1; }; \
		test -d $(GAZEBO)/conda-meta || \
		$(CONDA) create --yes --quiet --prefix $(abspath $(GAZEBO)) --override-channels -c conda-forge $(GAZEBO_PACKAGES) && \
		$(GAZEBO)/bin/python -m pip install --quiet --disable-pip-version-check -e ".[ros,test]"; \
	fi
	touch $(GAZEBO)/COLCON_IGNORE $@

# A Gazebo that does not load is a failure here, not a reason to skip.
test-gazebo: gazebo
	$(GAZEBO)/bin/python $(LOAD_GAZEBO)
	$(GAZEBO)/bin/python -m pytest -p pytest_timeout -m gazebo

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks
