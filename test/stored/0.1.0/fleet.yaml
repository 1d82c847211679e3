# Written by `odrace epuck emulate`, and again at its next start. To change it, make a copy.
version: 1
gate: proximity
arena_size: 1.5
domain: 51
local: true
robots:
  epuck_0:
    port: /dev/rfcomm0
    marker: 0
    start: [0.375, 0.375, 0.0]
  epuck_1:
    port: /dev/rfcomm1
    marker: 1
    start: [1.125, 0.375, 137.0]
