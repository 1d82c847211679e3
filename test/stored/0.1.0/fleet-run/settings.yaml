task: phototaxis
variant: champion
robots: 2
hours: 0.0005
seed: 0
controller: null
evolve: null
parameters:
  penalty: -0.01
  light_seconds: 300.0
changes: []
arena:
  size: 1.5
robot:
  radius: 0.0375
  axle: 0.075
  top_speed: 0.13
  layout: onboard
noise:
  sensors: 0.05
  sensor_scale: saturation
  wheels: 0.05
infrared:
  range: 0.25
  loss: 0.0
  gate: proximity
  close: 0.15
  onset: 1
  agreement: 0.2
  hold: 10
odneat:
  population: 10
  maturation: 500
  initial_energy: 100.0
  max_energy: 1000.0
  inherit_fitness: false
  exchange: true
  species_distance: 3.0
  excess_cost: 1.0
  disjoint_cost: 1.0
  weight_cost: 0.4
  tabu_size: 30
  tabu_distance: 1.0
  tabu_memory: 50
network:
  slope: 4.9
  max_weight: 10.0
  energy_input: false
variation:
  initial_weight: 0.6
  crossover_rate: 0.15
  add_neuron_rate: 0.01
  add_link_rate: 0.02
  weight_rate: 0.3
  weight_sigma: 1.2
  redraw: false
  symmetry: true
  asymmetry_rate: 0.03
  rings: true
racing:
  alpha: 0.95
  percentile: 50.0
  weight: 1.0
  criterion: ratchet
cloning:
  rest: 1000
  timeout: 10
champion:
  batch: 1000
  least_trial: 300
  allowance: 1.5
  patience: 4.0
  proof: 3.0
  late_proof: 5.0
  luck: 0.25
  confidence: 0.75
  memory: 60
  rest: 18.0
  stagnation: 120.0
  restart_rate: 0.8
  restart_lead: 1.3
  switch_rate: 0.8
  opposite_rate: 0.35
  hearsay: 5.0
  alarm: 18.0
  repairs: 150
  step_spread: 1.0
record:
  sample_cycles: 1
  checkpoint_seconds: 30.0
