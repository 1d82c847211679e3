version: 1
max_crew: 10
vehicles:
  - {name: "v0", x: 1.0, y: 1.0, speed: 0.1, ability: 0.5}
tasks:
  - {name: "t0", x: 1.3, y: 1.0, growth: 0.1, demand: 0.3}
