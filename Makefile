PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# A sourced ROS 2 is used as it is, with the numpy that its messages were built against.
ifeq ($(shell test -n "$$ROS_DISTRO" && $(PYTHON) -c "import rclpy" 2>/dev/null && echo sourced),sourced)
VENV_FLAGS := --system-site-packages
PACKAGES := -e ".[cluster,test,lint]" numpy==$(shell $(PYTHON) -c "import numpy; print(numpy.__version__)")
else ifeq ($(shell uname -sm),Linux x86_64)
PACKAGES := -e ".[ros,cluster,test,lint]"
else
PACKAGES := -e ".[cluster,test,lint]"
endif

.PHONY: run install test lint bench

run: install
	$(BIN)/odrace swarm --body arena --hours 1

install: $(VENV)/installed

$(VENV)/installed: setup.py
	$(PYTHON) -m venv $(VENV_FLAGS) $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(PACKAGES)
	touch $(VENV)/COLCON_IGNORE $@

# The pytest plugins of a sourced ROS 2 do not load under a current pytest.
test: install
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(BIN)/python -m pytest -p pytest_timeout

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks
