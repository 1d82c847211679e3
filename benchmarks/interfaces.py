"""Each verb and the Python API in a new process, on a usual input and on one ten times its size."""

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import cost_of, emulated, odrace
from odrace_ros.tasks.definition import BUILTIN

COMPILING = [
    *(f"run --task {task} --hours 0.001" for task in BUILTIN),
    "swarm --robots 1 --hours 0.001",
    "mission mission --evaluations 100",
]
# In order: later commands read what earlier ones wrote.
VERBS = [
    "--help",
    "doctor",
    "run --task navigation --hours 20 --out small",
    "run --task navigation --hours 20 --robots 50 --set arena.size=9.5 --out large",
    "swarm --hours 0.1",
    "swarm --hours 0.1 --robots 50 --set arena.size=9.5",
    "study main --seeds 2 --hours 2 --out few",
    "study main --seeds 20 --hours 2 --out many",
    "report few",
    "report many",
    "replay small",
    "replay large",
    "generate 20 20 --seed 77 --out usual.yaml",
    "generate 50 80 --seed 77 --out crowd.yaml",
    "generate 200 200 --seed 77 --out big.yaml",
    "plan usual.yaml --seconds 1 --out usual",
    "plan big.yaml --seconds 1 --out big",
    "mission mission",
    "mission crowd.yaml --arena 9.5",
    "epuck check ports/epuck_0 --cycles 10",
    "epuck calibrate ports/epuck_0 --cycles 10 --step dark --ready --folder calibrations",
    "epuck stop ports/epuck_0",
]
CALLS = [f"odrace_ros.run(task='aggregation', hours={hours}).series" for hours in (20, 200)]


def main() -> None:
    cases = {f"odrace {verb}": ["-m", "odrace_ros", *shlex.split(verb)] for verb in VERBS}
    cases |= {call: ["-c", f"import odrace_ros; {call}"] for call in CALLS}
    print("| Command | Wall seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as scratch, emulated(Path(scratch, "ports"), "--robots=1", "--size=9"):
        for verb in COMPILING:
            odrace(*shlex.split(verb), cwd=scratch)
        for name, arguments in cases.items():
            cost = cost_of(*arguments, cwd=scratch)
            print(f"| `{name}` | {cost.seconds:.2f} | {cost.cpu_seconds:.1f} | {cost.peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    main()
