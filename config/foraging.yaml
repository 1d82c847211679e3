# Standard foraging, as in Silva, Correia and Christensen (2016).
task: foraging
robots: 5
hours: 20
arena:
  size: 3.0
parameters:
  reward_item: 10
  upkeep: -0.02         # a cycle in which nothing is collected
  items_per_robot: 10
  reach: 0.02           # of the gripper, in metres
