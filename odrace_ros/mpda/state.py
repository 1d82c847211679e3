"""How a task grows and is worked off.

An exponential state, dx/dt = (growth - ability on site) x, is done at x = threshold. A linear demand,
dq/dt = growth - ability on site, is done at q = 0. They are one model, with q = ln(x / threshold), and everything is
computed on q, which does not overflow.
"""

import math

from odrace_ros.compiled.jit import inlined
from odrace_ros.compiled.records import Array

# Rates in steps of 0.1 cancel exactly on paper, and must not leave a rounding error that counts as progress.
TOLERANCE = 1e-9


def demand_of(state: float, threshold: float) -> float:
    return math.log(state) - math.log(threshold)


def demand_after(demand: float, growth: float, ability: float, seconds: float) -> float:
    """The demand after a while with that much ability on site. At 0 the task is done, and stays done."""
    return max(0.0, demand + (growth - ability) * seconds) if demand > 0 else 0.0


@inlined
def finish_time(demand: float, growth: float, ability: Array, members: Array, arrivals: Array, size: int) -> float:
    """When a task is done, if vehicle members[k] arrives at arrivals[k]. Infinite if they cannot outwork its growth.

    Each pass leaves out those who would come after the last pass's answer, which brings the answer forward.
    """
    finish = latest = math.inf
    while True:
        surplus, work, last = -growth, demand, 0.0
        for k in range(size):
            if arrivals[k] <= finish:
                surplus += ability[members[k]]
                work += ability[members[k]] * arrivals[k]
                last = max(last, arrivals[k])
        if surplus <= TOLERANCE * growth:
            return latest
        finish, latest = work / surplus, last
        if not finish < latest:
            return finish
