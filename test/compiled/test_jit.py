import os
import shutil
import subprocess
import sys

from odrace_ros.compiled.jit import PACKAGE

HEAD = "from odrace_ros.compiled.jit import compiled\n"
CALLER = HEAD + "from odrace_ros.odneat.inner import inner\n@compiled\ndef outer():\n    return inner()\n"


def test_an_edit_to_a_function_called_from_another_file_takes_effect(tmp_path):
    package = tmp_path / "odrace_ros"
    shutil.copytree(PACKAGE / "compiled", package / "compiled")
    for folder in ("odneat", "simulation"):
        (package / folder).mkdir()
    (package / "__init__.py").touch()
    (package / "simulation" / "outer.py").write_text(CALLER)

    def answer(value):
        (package / "odneat" / "inner.py").write_text(HEAD + f"@compiled\ndef inner():\n    return {value}\n")
        program = "from odrace_ros.simulation.outer import outer; print(outer())"
        env = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}
        done = subprocess.run([sys.executable, "-Bc", program], cwd=tmp_path, env=env, capture_output=True, text=True)
        return done.stdout.strip(), "compiling" in done.stderr

    assert answer(1) == ("1", True)
    assert answer(2) == ("2", True)
    assert answer(1) == ("1", False)
