# Aggregation.
task: aggregation
robots: 5
hours: 20
arena:
  size: 3.0
parameters:
  alone: -0.05   # a cycle with no robot in sight
  quorum: 4      # robots in sight that earn the full reward
