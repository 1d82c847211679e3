version: 1
vehicles:
  - {name: "engine-1", x: 5.0, y: 5.0, speed: 1.0, ability: 0.16}
  - {name: "engine-2", x: 10.0, y: 5.0, speed: 1.0, ability: 0.16}
  - {name: "tanker", x: 55.0, y: 8.0, speed: 0.7, ability: 0.25}
  - {name: "jeep-1", x: 50.0, y: 55.0, speed: 1.5, ability: 0.08}
  - {name: "jeep-2", x: 8.0, y: 50.0, speed: 1.5, ability: 0.08}
tasks:
  - {name: "barn", x: 18.0, y: 14.0, growth: 0.06, demand: 2.995732273553991}
  - {name: "ridge", x: 30.0, y: 46.0, growth: 0.12, demand: 2.3025850929940455}
  - {name: "camp", x: 44.0, y: 20.0, growth: 0.09, demand: 3.688879454113936}
  - {name: "orchard", x: 12.0, y: 34.0, growth: 0.03, demand: 2.7080502011022096}
  - {name: "sawmill", x: 33.0, y: 28.0, growth: 0.2, demand: 3.401197381662155}
  - {name: "meadow", x: 54.0, y: 40.0, growth: 0.02, demand: 2.0794415416798357}
  - {name: "quarry", x: 34.0, y: 6.0, growth: 0.04, demand: 2.3025850929940455}
  - {name: "pines", x: 20.0, y: 56.0, growth: 0.05, demand: 4.0943445622221}
