# A penalty for darkness 2 to 10 times the usual, from Silva, Correia and Christensen (2016): their figures 5 and 6.
title: Evolutionary pressure
settings:
  task: phototaxis
  robots: 5
  hours: 100
grid:
  variant: [odneat, racing, racing-ppc-rem, racing-ppc-norem]
arms:
  p2: {parameters.penalty: -0.02}
  p5: {parameters.penalty: -0.05}
  p8: {parameters.penalty: -0.08}
  p10: {parameters.penalty: -0.10}
seeds: 30
