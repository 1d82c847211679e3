"""Embodied evolution for e-puck swarms."""

__version__ = "0.1.0"
