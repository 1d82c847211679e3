"""Poses in, readings out: motion, collisions, sensing and who hears whom. Every body shares it."""
