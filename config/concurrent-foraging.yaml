# Concurrent foraging, as in Silva, Correia and Christensen (2016): two types of item, collected by turns.
task: concurrent-foraging
robots: 5
hours: 20
arena:
  size: 3.0
parameters:
  reward_item: 10
  penalty_item: -10     # for the same type twice running
  upkeep: -0.02         # a cycle in which nothing is collected
  items_per_robot: 10   # of each type
  reach: 0.02           # of the gripper, in metres
