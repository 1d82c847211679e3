# What stock e-pucks can do with no extra hardware, and what the proximity gate costs against true range.
title: Stock sensors in a small arena
settings:
  task: phototaxis
  hours: 10
  arena: {size: 1.5}
  robot: {layout: onboard}
grid:
  infrared.gate: [proximity, range]
seeds: 30
