# The default variant beside the paper's, in all five tasks. It was tuned on seeds from 1000 up.
title: Champion and the paper's variants
settings:
  hours: 20
grid:
  task: [phototaxis, foraging, concurrent-foraging, navigation, aggregation]
  variant: [champion, odneat, racing, ppc-rem, ppc-norem, racing-ppc-rem, racing-ppc-norem]
seeds: 30
compare: {by: variant, against: champion}
