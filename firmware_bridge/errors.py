"""What can go wrong between a host and a robot."""


class BridgeError(Exception):
    """The message names the cause and, where there is one, the cure."""


class LinkError(BridgeError):
    """The robot cannot be reached, or an exchange with it failed. Trying again may work."""


class ProtocolError(LinkError):
    """The robot sent bytes that do not answer the request."""


class ReplyTimeout(LinkError):
    """The whole reply did not come in time."""


class PortError(LinkError):
    """The port cannot be opened, or has gone."""


class SetupError(LinkError):
    """The port or the robot is not set up for what was asked."""


class CalibrationError(BridgeError):
    """A calibration file or a measurement is unusable."""
