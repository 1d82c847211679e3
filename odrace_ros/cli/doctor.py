from odrace_ros.cli._output import Json, show


def command(as_json: Json = False) -> None:
    """Say which bodies this machine can run, and how to get the others."""
    from odrace_ros.bodies.availability import NEEDS, missing

    problems = {name: missing(name) for name in NEEDS}
    facts = {name: {"available": problem is None, "advice": problem} for name, problem in problems.items()}
    lines = (f"{name:<8} " + (f"no   {problem}" if problem else "yes") for name, problem in problems.items())
    show(as_json, facts, "\n".join(lines))
