import os
import shutil
import subprocess
import sys
import time

import pytest

from odrace_ros.compiled.cache import KEPT_SECONDS, PACKAGE

HEAD = "from odrace_ros.compiled.jit import compiled\n"
CALLER = HEAD + "from odrace_ros.odneat.inner import inner\n@compiled\ndef outer():\n    return inner(step=1, size=5)\n"


@pytest.fixture
def answer(tmp_path):
    """Runs a function that calls one in another file, which returns an expression. Also says whether it compiled."""
    package = tmp_path / "odrace_ros"
    shutil.copytree(PACKAGE / "compiled", package / "compiled")
    for name in ("files.py", "errors.py"):
        shutil.copy(PACKAGE / name, package)
    for folder in ("odneat", "simulation"):
        (package / folder).mkdir()
    (package / "__init__.py").touch()
    (package / "simulation" / "outer.py").write_text(CALLER)

    def run(expression):
        inner = f"@compiled\ndef inner(size, step):\n    return {expression}\n"
        (package / "odneat" / "inner.py").write_text(HEAD + inner)
        program = "from odrace_ros.simulation.outer import outer; print(outer())"
        env = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}
        done = subprocess.run([sys.executable, "-Bc", program], cwd=tmp_path, env=env, capture_output=True, text=True)
        return done.stdout.strip(), "compiling" in done.stderr

    return run


def test_an_edit_to_a_function_called_from_another_file_takes_effect(answer):
    assert answer("size - step") == ("4", True)
    assert answer("size + step") == ("6", True)
    assert answer("size - step") == ("4", False)


def test_a_cache_that_cannot_be_written_only_costs_time(answer, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    assert answer("size") == ("5", True)
    assert answer("step") == ("1", True)


def test_a_file_that_was_cut_short_is_compiled_again(answer, tmp_path):
    answer("1")
    (file,) = (tmp_path / "cache" / "odrace").iterdir()
    os.truncate(file, file.stat().st_size // 2)
    assert [answer("1"), answer("1")] == [("1", True), ("1", False)]


def test_only_code_that_was_not_used_for_long_is_deleted(answer, tmp_path):
    answer("1")
    folder = tmp_path / "cache" / "odrace"
    (used,) = folder.iterdir()
    unused, foreign = folder / "old-0.compiled", folder / "notes.txt"
    for file in (used, unused, foreign):
        file.touch()
        os.utime(file, (time.time() - KEPT_SECONDS - 60,) * 2)
    assert answer("1") == ("1", False)
    answer("2")
    assert [file.exists() for file in (used, unused, foreign)] == [True, False, True]


def test_a_warm_start_loads_neither_the_compiler_nor_scipy():
    program = "import odrace_ros, sys; odrace_ros.run(hours=0.001); print(*sys.modules)"
    for _ in range(2):
        loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "numba.core.dispatcher" in loaded
    assert not {"numba.np.arraymath", "scipy.linalg"} & set(loaded)
