"""The neural network that a genome stands for: a dense block from the sensors to the outputs, and a sparse rest.

One pass a cycle runs from the deepest hidden layer to the outputs, a neuron's depth being its fewest links to an
output. A link from a deeper layer carries this cycle's value; any other link between neurons carries the last one's.
"""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.lanes import WIDTH, load, store, total
from odrace_ros.compiled.records import Array, Record, record
from odrace_ros.odneat.genome import MAX_LINKS, MAX_NEURONS, NONE
from odrace_ros.odneat.rules import GRIPPER, LEFT, MAX_OUTPUTS, MAX_SENSORS, RIGHT

# `value` holds the inputs, then the neurons, as link sources count them. `order` lists the neurons deepest first, and
# the sparse links are grouped by target in that order.
NETWORK = record(
    dense=("f8", MAX_OUTPUTS * MAX_SENSORS),
    hidden_layers="i8",
    value=("f8", MAX_SENSORS + 1 + MAX_NEURONS),
    layer_end=("u1", MAX_NEURONS),
    order=(record(bias="f8", drive="f8", first_link="u2", end_link="u2", neuron="u2"), MAX_NEURONS),
    sparse=(record(weight="f8", source="u8"), MAX_LINKS),
    depth=("i1", MAX_NEURONS),
)
SATURATED = 36.0  # Beyond this, the logistic function is 0 or 1 to a double's precision.


@inlined
def logistic(x: float) -> float:
    """1 / (1 + exp(-x)) within 1e-9, from a Padé approximant of exp(x / 16). Unlike libm's, the same bits anywhere."""
    y = min(max(x, -SATURATED), SATURATED) * (1 / 16)
    square = y * y
    even, odd = 1.0 + square * (1 / 10), y * (0.5 + square * (1 / 120))
    rising, falling = even + odd, even - odd
    for _ in range(4):
        rising, falling = rising * rising, falling * falling
    return rising / (rising + falling)


@compiled
def measure_depths(network: Record, genome: Record, rules: Record) -> int:
    """Returns the greatest. A neuron that reaches no output has none."""
    for neuron in range(genome.neurons):
        network.depth[neuron] = 0 if neuron < rules.outputs else NONE
    deepest = 0
    for depth in range(genome.neurons - rules.outputs):
        for link in range(genome.links):
            neuron = genome.source[link] - rules.inputs
            if neuron >= 0 and network.depth[neuron] == NONE and network.depth[genome.target[link]] == depth:
                network.depth[neuron] = deepest = depth + 1
        if deepest == depth:
            break
    return deepest


@compiled
def wire(network: Record, genome: Record, rules: Record, neuron: int, sparse: int) -> int:
    """Lay out the links into a neuron. Takes and returns the count of sparse links."""
    for link in range(genome.links):
        source = genome.source[link]
        if genome.target[link] != neuron:
            continue
        if neuron < rules.outputs and source < rules.sensors:
            network.dense[neuron * MAX_SENSORS + source] = genome.weight[link]
        else:
            network.sparse[sparse].source, network.sparse[sparse].weight = source, genome.weight[link]
            sparse += 1
    return sparse


@compiled
def express(network: Record, genome: Record, rules: Record) -> None:
    """Build the genome's network, with every neuron at zero."""
    network.dense[:] = 0.0
    network.value[:] = 0.0
    network.hidden_layers = measure_depths(network, genome, rules)
    placed = sparse = 0
    for layer in range(network.hidden_layers + 1):
        for neuron in range(genome.neurons):
            if network.depth[neuron] == network.hidden_layers - layer:
                unit = network.order[placed]
                unit.neuron, unit.bias, unit.first_link = neuron, genome.bias[neuron], sparse
                unit.end_link = sparse = wire(network, genome, rules, neuron, sparse)
                placed += 1
        network.layer_end[layer] = placed


@inlined
def sparse_drive(network: Record, unit: Record) -> float:
    drive = unit.bias
    for index in range(unit.first_link, unit.end_link):
        link = network.sparse[index]
        drive += link.weight * network.value[link.source]
    return drive


@inlined
def dense_drive(network: Record, output: int, readings: Array) -> float:
    row = output * MAX_SENSORS
    products = load(network.dense, row) * load(readings, 0)
    for start in range(WIDTH, MAX_SENSORS, WIDTH):
        products = products + load(network.dense, row + start) * load(readings, start)
    return total(products)


@inlined
def output_drive(network: Record, first: int, output: int, readings: Array) -> float:
    return sparse_drive(network, network.order[first + output]) + dense_drive(network, output, readings)


@inlined
def fire(network: Record, rules: Record, first: int, end: int) -> None:
    for index in range(first, end):
        unit = network.order[index]
        network.value[rules.inputs + unit.neuron] = logistic(rules.network.slope * unit.drive)


@inlined
def show_inputs(network: Record, rules: Record, readings: Array, energy: float) -> None:
    whole = rules.sensors - rules.sensors % WIDTH
    for start in range(0, whole, WIDTH):
        store(network.value, start, load(readings, start))
    for sensor in range(whole, rules.sensors):
        network.value[sensor] = readings[sensor]
    network.value[rules.sensors] = energy


@inlined
def activate(network: Record, rules: Record, readings: Array, energy: float) -> None:
    """One pass. `readings` holds MAX_SENSORS finite values."""
    show_inputs(network, rules, readings, energy)
    first = 0
    for layer in range(network.hidden_layers):
        end = network.layer_end[layer]
        for index in range(first, end):
            network.order[index].drive = sparse_drive(network, network.order[index])
        fire(network, rules, first, end)
        first = end
    left, right = output_drive(network, first, LEFT, readings), output_drive(network, first, RIGHT, readings)
    if rules.outputs > GRIPPER:
        network.value[rules.inputs + GRIPPER] = logistic(
            rules.network.slope * output_drive(network, first, GRIPPER, readings)
        )
    left, right = logistic(rules.network.slope * left), logistic(rules.network.slope * right)
    network.value[rules.inputs + LEFT], network.value[rules.inputs + RIGHT] = left, right


@inlined
def output_of(network: Record, rules: Record, output: int) -> float:
    return network.value[rules.inputs + output]
