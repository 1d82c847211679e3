# Three points on which the paper, its equations and the authors' code differ: each alone, and all together.
title: The three open settings
settings:
  robots: 5
  hours: 100
grid:
  task: [foraging, phototaxis]
  variant: [odneat, racing, racing-ppc-rem, racing-ppc-norem]
arms:
  usual: {}
  inherit: {odneat.inherit_fitness: true}
  median: {racing.criterion: median}
  redraw: {variation.redraw: true}
  all-three: {odneat.inherit_fitness: true, racing.criterion: median, variation.redraw: true}
seeds: 6
compare: {by: [arm, variant]}
