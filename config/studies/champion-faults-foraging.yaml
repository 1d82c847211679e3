# A fault at hour 20, on all robots or on robot 0. Input 8 is the item sensor that faces straight ahead.
title: Recovery from faults in foraging
settings:
  task: foraging
  hours: 30
arms:
  swapped-all: {changes: [{hour: 20, swap_motors: true}]}
  swapped-one: {changes: [{hour: 20, swap_motors: true, robots: [0]}]}
  dead-all: {changes: [{hour: 20, dead_sensors: [8]}]}
  dead-one: {changes: [{hour: 20, dead_sensors: [8], robots: [0]}]}
  wheel-all: {changes: [{hour: 20, wheels: [0.7, 1]}]}
  wheel-one: {changes: [{hour: 20, wheels: [0.7, 1], robots: [0]}]}
  swapped-all-no-repairs: {changes: [{hour: 20, swap_motors: true}], champion.repairs: 0}
  wheel-all-no-repairs: {changes: [{hour: 20, wheels: [0.7, 1]}], champion.repairs: 0}
seeds: 30
