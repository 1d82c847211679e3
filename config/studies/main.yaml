# The main study of Silva, Correia and Christensen (2016): their figures 1 to 3.
title: Racing and population cloning in three tasks
settings:
  robots: 5
  hours: 100
grid:
  task: [foraging, concurrent-foraging, phototaxis]
  variant: [odneat, racing, racing-ppc-rem, racing-ppc-norem]
seeds: 30
