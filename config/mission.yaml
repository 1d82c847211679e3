# Five e-pucks and eight tasks in the 3 m arena: odrace mission config/mission.yaml
# It is in metres and seconds, so a mission takes it as it is. No vehicle can finish `depot` or `mill` alone.
version: 1
vehicles:
  - {name: red, x: 0.3, y: 0.3, speed: 0.11, ability: 0.10}
  - {name: green, x: 0.5, y: 0.3, speed: 0.11, ability: 0.10}
  - {name: blue, x: 0.3, y: 0.5, speed: 0.10, ability: 0.12}
  - {name: amber, x: 2.7, y: 0.3, speed: 0.08, ability: 0.15}
  - {name: violet, x: 2.7, y: 2.7, speed: 0.11, ability: 0.08}
tasks:
  - {name: barn, x: 1.0, y: 0.9, growth: 0.04, demand: 1.5}
  - {name: depot, x: 1.6, y: 1.5, growth: 0.17, demand: 1.0}
  - {name: hedge, x: 2.1, y: 0.5, growth: 0.02, demand: 1.2}
  - {name: mill, x: 0.6, y: 2.3, growth: 0.15, demand: 0.8}
  - {name: orchard, x: 2.5, y: 1.3, growth: 0.03, demand: 2.0}
  - {name: pier, x: 1.4, y: 2.6, growth: 0.05, demand: 1.0}
  - {name: shed, x: 0.4, y: 1.4, growth: 0.02, demand: 0.6}
  - {name: tower, x: 2.2, y: 2.2, growth: 0.04, demand: 1.4}
