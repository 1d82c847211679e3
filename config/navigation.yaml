# Navigation with obstacle avoidance.
task: navigation
robots: 5
hours: 20
arena:
  size: 3.0
parameters:
  upkeep: -0.2   # a cycle
  obstacles: 8
