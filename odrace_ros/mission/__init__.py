"""Vehicles that carry out an MPDA plan: all of a mission but its messages. No ROS."""
