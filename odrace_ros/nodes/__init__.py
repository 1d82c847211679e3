"""The ROS 2 nodes. No other folder imports rclpy. docs/ros.md describes the topics and the lock-step."""
