# Five vehicles and eight fires. A fire's state grows exponentially at the rate `growth`, less the ability of the
# vehicles on site, and is out at its `threshold` (0.1 unless given). Any units will do, if they agree.
version: 1
vehicles:
  - {name: engine-1, x: 5, y: 5, speed: 1.0, ability: 0.16}
  - {name: engine-2, x: 10, y: 5, speed: 1.0, ability: 0.16}
  - {name: tanker, x: 55, y: 8, speed: 0.7, ability: 0.25}
  - {name: jeep-1, x: 50, y: 55, speed: 1.5, ability: 0.08}
  - {name: jeep-2, x: 8, y: 50, speed: 1.5, ability: 0.08}
tasks:
  - {name: barn, x: 18, y: 14, growth: 0.06, state: 2}
  - {name: ridge, x: 30, y: 46, growth: 0.12, state: 1}
  - {name: camp, x: 44, y: 20, growth: 0.09, state: 4}
  - {name: orchard, x: 12, y: 34, growth: 0.03, state: 1.5}
  - {name: sawmill, x: 33, y: 28, growth: 0.2, state: 3}
  - {name: meadow, x: 54, y: 40, growth: 0.02, state: 0.8}
  - {name: quarry, x: 34, y: 6, growth: 0.04, state: 1}
  - {name: pines, x: 20, y: 56, growth: 0.05, state: 6}
