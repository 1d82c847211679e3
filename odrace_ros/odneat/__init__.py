"""One robot's odNEAT (Silva et al., 2015) with racing and population cloning (2016). No I/O, no ROS, no world."""
