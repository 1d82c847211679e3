"""An experiment's world and agents, put together: step by step for ROS nodes, or in one compiled loop."""
