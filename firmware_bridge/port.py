"""A pyserial port whose failures say what to do about them."""

import errno
import re
import termios
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from firmware_bridge.errors import PortError, SetupError

POLL_SECONDS = 0.01

_OFF = "the robot is off or out of range; switch it on, and check its battery"
_CHANNEL = "bind RFCOMM channel 1 for an e-puck 1, and channel 2 for an e-puck2, whose channel 1 is the debugger"
_SELECTOR = "turn the selector to 3 for Bluetooth, or to 8 for USB on an e-puck2, and press reset"
_IN_USE = "the port is in use; end the program that holds it (`fuser -v` names it), and disable ModemManager"
_PERMISSION = "no permission to use the port; run `sudo usermod -aG dialout $USER`, and log in again"
_CURES = {
    errno.ENOENT: "no such port; plug the robot in and switch it on, or bind it with `sudo rfcomm bind`",
    errno.EACCES: _PERMISSION,
    errno.EPERM: _PERMISSION,
    errno.EBUSY: _IN_USE,
    errno.EAGAIN: _IN_USE,
    errno.EHOSTDOWN: _OFF,
    errno.EHOSTUNREACH: _OFF,
    errno.ETIMEDOUT: _OFF,
    errno.ECONNREFUSED: f"the connection was refused; {_CHANNEL}",
}


def explain_silence(heard: bytes) -> str:
    """Why an open port does not confirm a stop, going by what it sent instead."""
    if (match := re.search(rb"Selector pos (\d\d?)\b", heard)) and match[1] != b"3":
        return f"the selector is at {int(match[1])}; {_SELECTOR}"
    if heard:
        return f"it sent {heard[-40:]!r}, which is not the e-puck protocol; check the port, {_SELECTOR}"
    return f"no answer. Switch the robot on; {_SELECTOR}; {_CHANNEL}"


class Port:
    """A device path or any pyserial URL. A device is locked against other programs that ask for the lock."""

    def __init__(self, url: str) -> None:
        try:
            self._serial = serial.serial_for_url(url, 115200, timeout=POLL_SECONDS, exclusive=True, do_not_open=True)
            # pyserial's RFC 2217 client refuses a write timeout.
            self._serial.write_timeout = None if url.lower().startswith("rfc2217:") else 0.5
            self._serial.open()
        except (ValueError, re.error) as error:
            raise SetupError(f"not a port or a pyserial URL: {error}") from None
        except (OSError, termios.error) as error:
            raise PortError(
                _CURES.get(getattr(error, "errno", 0), f"cannot open it as a serial port: {error}")
            ) from None

    def write(self, data: bytes) -> None:
        with _reporting_loss():
            self._serial.write(data)

    def read(self, wait: bool = True) -> bytes:
        """What has arrived. With `wait`, gives a first byte POLL_SECONDS to come."""
        with _reporting_loss():
            return self._serial.read(max(self._serial.in_waiting, int(wait)))

    def close(self) -> None:
        with suppress(OSError):
            self._serial.close()


@contextmanager
def _reporting_loss() -> Iterator[None]:
    try:
        yield
    except OSError:
        raise PortError(f"the connection dropped: {_OFF}. If it never worked, {_CHANNEL}") from None
