"""Each verb and the Python API in a new process, on a usual input and on one ten times its size."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import cost_of

VERB = "-m odrace_ros "
# In order: later commands read what earlier ones wrote.
CASES = {
    "--help": [VERB + "--help"],
    "doctor": [VERB + "doctor"],
    "run": [
        VERB + "run --task navigation --hours 20 --out small",
        VERB + "run --task navigation --hours 20 --robots 50 --set arena.size=9.5 --out large",
    ],
    "Python API": [
        "-c __import__('odrace_ros').run(task='aggregation',hours=20).series",
        "-c __import__('odrace_ros').run(task='aggregation',hours=200).series",
    ],
    "swarm": [VERB + "swarm --hours 0.1", VERB + "swarm --hours 0.1 --robots 50 --set arena.size=9.5"],
    "study": [
        VERB + "study main --seeds 2 --hours 2 --out few",
        VERB + "study main --seeds 20 --hours 2 --out many",
    ],
    "report": [VERB + "report few", VERB + "report many"],
    "replay": [VERB + "replay small", VERB + "replay large"],
    "generate": [
        VERB + "generate 20 20 --seed 77 --out usual.yaml",
        VERB + "generate 200 200 --seed 77 --out big.yaml",
    ],
    "plan": [VERB + "plan usual.yaml --seconds 1 --out usual", VERB + "plan big.yaml --seconds 1 --out big"],
    "mission": [VERB + "mission mission --body arena", VERB + "mission usual.yaml --body arena"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    print("| Command | Wall seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as scratch:
        for name in options.only:
            for command in CASES[name]:
                cost = cost_of(*command.split(), cwd=Path(scratch))
                shown = (
                    command.replace(VERB, "odrace ")
                    .replace("-c __import__('odrace_ros')", "odrace_ros")
                    .split(" --out")[0]
                )
                print(f"| `{shown}` | {cost.seconds:.2f} | {cost.cpu_seconds:.1f} | {cost.peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    main()
