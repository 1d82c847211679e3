<?xml version="1.0"?>
<package format="3">
  <name>odrace_ros</name>
  <version>0.2.0</version>
  <description>Embodied evolution for e-puck swarms: odNEAT with racing and population cloning, and an MPDA planner.</description>
  <maintainer email="maintainers@odrace.example">The odrace maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Ubuntu 24.04 has neither numba nor pydantic 2, so the Python libraries come from setup.py, in a venv. -->
  <exec_depend>rclpy</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
