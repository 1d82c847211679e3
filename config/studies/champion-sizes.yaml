# Smaller and larger swarms in the same arena.
title: Champion with 2 and 20 robots
settings:
  hours: 5
grid:
  task: [phototaxis, foraging]
  robots: [2, 20]
  variant: [champion, odneat, racing, ppc-rem, ppc-norem, racing-ppc-rem, racing-ppc-norem]
seeds: 30
compare: {by: variant, against: champion}
