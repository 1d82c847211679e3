# Three stock e-pucks on one computer. Copy this file, and give it to `odrace swarm --body epuck --fleet`.
version: 1
gate: proximity    # or range_bearing, with the add-on board
arena_size: 1.5    # metres
robots:
  epuck_0: /dev/rfcomm0
  epuck_1: /dev/rfcomm1
  epuck_2: /dev/rfcomm2
