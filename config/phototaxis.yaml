# Dynamic phototaxis, as in Silva, Correia and Christensen (2016).
task: phototaxis
robots: 5
hours: 20
arena:
  size: 3.0
parameters:
  penalty: -0.01       # a cycle, while no light is in sight
  light_seconds: 300   # between moves of the light
