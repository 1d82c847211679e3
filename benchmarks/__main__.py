"""`make bench`: the benchmarks that take minutes, one after another. docs/benchmarks.md has the longer ones."""

import subprocess
import sys

for command in ("simulator", "swarm", "interfaces", "nodes", "planner --parts decoder large", "study --seeds 3"):
    print(f"\n## python -m benchmarks.{command}\n", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{command}".split()], check=True)
