"""The private socket between a body and the programs that run inside its simulator."""

from multiprocessing.connection import Client, Connection
from typing import Any

import msgpack

VERSION = 1


def send(link: Connection, message: Any) -> None:
    link.send_bytes(msgpack.packb(message))


def receive(link: Connection) -> Any:
    return msgpack.unpackb(link.recv_bytes())


def join(address: str, name: str) -> Connection:
    """Tell the body that a program is ready for its first order."""
    link = Client(address, family="AF_UNIX")
    send(link, {"version": VERSION, "name": name})
    return link
