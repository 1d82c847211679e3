# Four e-pucks on two computers, under an overhead camera. Each computer runs the same command with this file.
version: 1
gate: tracker
arena_size: 1.5
domain: 17
tracker:
  topic: /tracker/marker_{marker}/pose
  frame: map
  origin: {x: -0.75, y: -0.75, degrees: 0}   # the arena's corner, in that frame
  heading_offset_degrees: 0                  # `odrace epuck check PORT --fleet FILE` measures it
robots:
  epuck_0: {host: desk, port: /dev/rfcomm0, marker: 11}
  epuck_1: {host: desk, port: /dev/rfcomm1, marker: 12}
  epuck_2: {host: shelf, port: /dev/rfcomm0, marker: 13}
  epuck_3: {host: shelf, port: /dev/rfcomm1, marker: 14, heading_offset_degrees: 90}
