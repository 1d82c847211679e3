# What each part of the default variant is worth, and two controls.
title: Ablations of champion
settings:
  hours: 20
grid:
  task: [phototaxis, foraging, concurrent-foraging]
arms:
  whole: {}
  no-exchange: {odneat.exchange: false}
  random-search: {champion.restart_rate: 1, champion.restart_lead: 1e9}
  no-symmetry: {variation.symmetry: false}
  no-rings: {variation.rings: false, variation.initial_weight: 2}
  no-early-abort: {champion.least_trial: 4000}
  no-switches: {champion.switch_rate: 0}
  racing-step-sizes: {champion.step_spread: 3}
seeds: 30
compare: {by: arm, against: whole}
