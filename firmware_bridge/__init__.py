"""The serial protocol of the e-puck, usable without ROS."""
