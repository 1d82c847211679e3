"""The serial protocol of the e-puck, usable without ROS."""

from firmware_bridge.beacon import Beacon
from firmware_bridge.calibration import Calibration, calibration_path
from firmware_bridge.driver import Driver, State
from firmware_bridge.errors import BridgeError, CalibrationError, LinkError, ProtocolError, SetupError
from firmware_bridge.link import Link, Reading, stop_robot

__all__ = [
    "Beacon",
    "BridgeError",
    "Calibration",
    "CalibrationError",
    "Driver",
    "Link",
    "LinkError",
    "ProtocolError",
    "Reading",
    "SetupError",
    "State",
    "calibration_path",
    "stop_robot",
]
