"""From the counts of the E-puck PROTO's sensors to odrace's `onboard` readings, 0 to 1."""

import numpy as np

from odrace_ros.bodies.physics import Floats

PROXIMITY_RANGE = 0.06
LIGHT_RANGE = 0.5
FULL_SCALE = 4095

# The lookup table of E-puckDistanceSensor, for a surface that reflects fully.
DISTANCES = (0.07, 0.06, 0.05, 0.04, 0.03, 0.02, 0.015, 0.01, 0.005, 0.0)
COUNTS = (67.19, 104.09, 120, 158.03, 234.93, 383.84, 601.46, 1465.73, 2133.33, FULL_SCALE)
SENSOR_INSET = 0.005
"""How far, on average, a sensor lies inside the hull."""

# A light sensor's count falls from full scale to 0 as irradiance goes from 1 to 2 W/m². The world's ambient light
# gives the first 1, and the lamp adds 1 / (1 + FALLOFF * distance²): 0.15 at LIGHT_RANGE, well above the noise.
FALLOFF = (1 / 0.15 - 1) / LIGHT_RANGE**2


def proximity(counts: Floats) -> Floats:
    gap = np.interp(counts, COUNTS, DISTANCES) - SENSOR_INSET
    return np.clip(1 - gap / PROXIMITY_RANGE, 0, 1)


def light(counts: Floats) -> Floats:
    from_lamp = np.clip(1 - counts / FULL_SCALE, 1e-9, 1)
    distance = np.sqrt((1 / from_lamp - 1) / FALLOFF)
    return np.maximum(0, 1 - distance / LIGHT_RANGE)
