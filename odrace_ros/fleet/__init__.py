"""Physical e-pucks, apart from ROS: the fleet file, what their readings mean, and an arena for the emulator."""
