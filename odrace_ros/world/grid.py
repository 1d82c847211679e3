"""A spatial grid, so that finding what is near costs the same in any size of arena. A block is tested in one go."""

from odrace_ros.compiled.jit import compiled, inlined
from odrace_ros.compiled.lanes import WIDTH, as_bits, load, lowest_bit
from odrace_ros.compiled.records import Array, Record
from odrace_ros.world.state import World

FULL = (1 << WIDTH) - 1
UNFILED = -1


@inlined
def strip_of(layer: Record, coordinate: float) -> int:
    return min(max(int(coordinate * layer.cells_per_metre), 0), layer.side - 1)


@compiled
def unfile(world: World, index: int) -> None:
    """Hide a point from every search."""
    point, blocks = world.points[index], world.blocks
    if point.cell == UNFILED:
        return
    block = blocks[point.block]
    block.taken &= ~(1 << point.lane)
    if block.taken == 0 and point.block != point.cell:
        before = blocks[point.cell]
        while before.next != point.block:
            before = blocks[before.next]
        before.next, block.next, world.arena.free_block = block.next, world.arena.free_block, point.block
    point.cell = UNFILED


@compiled
def refile(world: World, index: int, cell: int) -> None:
    """The pool has a spare block for every point, so it cannot run out."""
    unfile(world, index)
    point, blocks, arena = world.points[index], world.blocks, world.arena
    number = cell
    while blocks[number].taken == FULL:
        if blocks[number].next == 0:
            spare = blocks[number].next = arena.free_block
            arena.free_block, blocks[spare].next = blocks[spare].next, 0
        number = blocks[number].next
    point.cell, point.block, point.lane = cell, number, lowest_bit(~blocks[number].taken)
    blocks[number].taken |= 1 << point.lane
    blocks[number].point[point.lane] = index


@inlined
def file(world: World, index: int, x: float, y: float) -> None:
    """Put a point at (x, y)."""
    point = world.points[index]
    layer = world.arena.layers[point.layer]
    cell = layer.first_cell
    if layer.side > 1:
        cell += strip_of(layer, y) * layer.side + strip_of(layer, x)
    if cell != point.cell:
        refile(world, index, cell)
    block = world.blocks[point.block]
    point.x = block.x[point.lane] = x
    point.y = block.y[point.lane] = y


@inlined
def search_cell(blocks: Array, cell: int, x: float, y: float, reach: float, found: Array, count: int) -> int:
    while True:
        block = blocks[cell]
        dx, dy = load(block.x, 0) - x, load(block.y, 0) - y
        near = as_bits(dx * dx + dy * dy <= reach * reach) & block.taken
        while near:
            found[count] = block.point[lowest_bit(near)]
            count += 1
            near &= near - 1
        cell = block.next
        if cell == 0:
            return count


@inlined
def search(world: World, source: int, x: float, y: float, reach: float) -> int:
    """Put the layer's points within reach of (x, y) into `world.found`, and return how many there are."""
    layer = world.arena.layers[source]
    if layer.side == 1:
        return search_cell(world.blocks, layer.first_cell, x, y, reach, world.found, 0)
    count = 0
    west, east = strip_of(layer, x - reach), strip_of(layer, x + reach)
    for row in range(strip_of(layer, y - reach), strip_of(layer, y + reach) + 1):
        start = layer.first_cell + row * layer.side
        for cell in range(start + west, start + east + 1):
            count = search_cell(world.blocks, cell, x, y, reach, world.found, count)
    return count
