"""What a robot remembers of its races. A rate is a reward per cycle, and a batch is `champion.batch` cycles."""

from odrace_ros.compiled.records import record
from odrace_ros.odneat.genome import GENOME

TICK = 100  # Cycles between judgements. All other cycles only add up the reward.
SENDERS = 64
REMEMBERED_GUESTS = 32

# Where the latest challenger came from. After a change of champion there is none.
NOWHERE, MUTANT, OPPOSITE, RESTART, REPAIR, GUEST = range(6)

# The variance of a batch's rate, from pairs of successive batches of one genome.
NOISE = record(variance="f8", pairs="i8", last_rate="f8", last_genome="i8")

# The mean and mean square of the rates of random genomes.
RESTARTS = record(count="i8", average="f8", square="f8")

# `level` is what the robot's champions have been earning, and `shortfall` a CUSUM of their batches below it.
# After a slump the robot is `hurt` until it is back at its former level, and `repairs` counts down the challengers
# that may be bred from `ancestor`, the last champion to do well.
WATCH = record(
    level="f8",
    batches="i8",
    shortfall="f8",
    slump_sum="f8",
    slump_batches="i8",
    former_level="f8",
    former_stagnation="f8",
    slumped="?",
    hurt="?",
    repairs="i8",
    ancestor=GENOME,
)

# A neighbour's champion, `waiting` for its trial or in it. `doubt` is by how much each sender's claims overshoot here.
GUESTS = record(
    waiting="i8",
    sender="i8",
    claim="f8",
    hearsay="i8",
    step="f8",
    seen="i8",
    wary_until="i8",
    recent=("i8", REMEMBERED_GUESTS),
    doubt=("f8", SENDERS),
)

# A bout is one stretch of control. The champion's lasts `rest` cycles. `stagnation` counts challengers that failed.
RACE = record(
    bout_cycles="i8",
    tick_reward="f8",
    champion="i8",
    proven="?",
    batch_reward="f8",
    rest="i8",
    origin="i8",
    stagnation="f8",
    noise=NOISE,
    restarts=RESTARTS,
    guests=GUESTS,
    watch=WATCH,
)
