# The paper's variants, given the default variant's symmetry, first genomes and mutation.
title: The paper's variants with champion's variation
settings:
  hours: 20
  network: {energy_input: false}
  variation:
    symmetry: true
    rings: true
    initial_weight: 0.6
    weight_rate: 0.3
    weight_sigma: 1.2
    crossover_rate: 0.15
    add_neuron_rate: 0.01
    add_link_rate: 0.02
grid:
  task: [phototaxis, foraging]
  variant: [odneat, racing, racing-ppc-rem, racing-ppc-norem]
seeds: 30
