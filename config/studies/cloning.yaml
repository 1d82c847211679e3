# Cloning without racing, from Silva, Correia and Christensen (2016): their figure 4.
title: Population cloning alone
settings:
  task: phototaxis
  robots: 5
  hours: 100
grid:
  variant: [odneat, racing, ppc-rem, ppc-norem, racing-ppc-rem, racing-ppc-norem]
seeds: 30
