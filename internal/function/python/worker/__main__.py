"""Runs users' functions for virga. It reads messages from file 3 and answers on file 4, so print disturbs nothing."""

import functools
import json
import os
import shutil
import struct
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

HOME = Path(__file__).parent
HEAD = struct.Struct("<cI")  # a message's kind and length
SET_UP, COMPUTE, PART, LAST_PART, CALL_BACK = b"S", b"C", b"P", b"L", b"B"
ROWS, DONE, RAISED = b"R", b"D", b"E"


class Channel:
    """The pipes to virga. Each request but SET_UP is answered by any ROWS, and then DONE or RAISED."""

    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self.requests, self.replies = requests, replies

    def receive(self) -> tuple[bytes, bytes]:
        head = self.requests.read(HEAD.size)
        if len(head) < HEAD.size:
            sys.exit()
        kind, length = HEAD.unpack(head)
        return kind, self.requests.read(length)

    def send(self, kind: bytes, body: bytes = b"") -> None:
        self.replies.write(HEAD.pack(kind, len(body)))
        self.replies.write(body)
        if kind != ROWS:
            self.replies.flush()

    def parts(self, kind: bytes, body: bytes) -> Iterator[bytes]:
        """Yields the parts of a group, and asks for each only when the function wants it."""
        while kind == PART:
            yield body
            self.send(DONE)
            kind, body = self.receive()
        yield body


@functools.cache
def add_libraries() -> None:
    sys.path.append(os.getcwd())
    sys.path[:0] = [str(HOME / "pyfiles"), *(str(path) for path in HOME.glob("pyfiles/*") if path.suffix != ".py")]
    for archive in HOME.glob("archives/*"):
        name, _, folder = archive.name.partition("#")
        shutil.unpack_archive(archive.rename(archive.with_name(name)), HOME / "files" / (folder or name))
    files: Any = getattr(sys.modules["pyspark"], "SparkFiles", None)  # The package pyspark-client has none.
    if files:
        files._is_running_on_worker, files._root_directory = True, str(HOME / "files")


@functools.lru_cache(maxsize=8)
def site_of(setup: bytes) -> Any:
    try:
        from virga_site import Site
    except ImportError as error:
        raise RuntimeError(f"{sys.executable} cannot run functions: {error}. Set PYSPARK_PYTHON.") from None
    add_libraries()
    return Site(json.loads(setup))


def call_back(setup: bytes, request: dict[str, Any]) -> None:
    from virga_streams import session_at

    rows = session_at(request["url"])._create_remote_dataframe(request["relation"])
    site_of(setup).function(rows, request["batch"])


def answer(channel: Channel, setup: bytes, kind: bytes, body: bytes) -> None:
    if kind == CALL_BACK:
        call_back(setup, json.loads(body))
        return
    site = site_of(setup)
    import virga_groups
    import virga_scalars
    from virga_convert import decode, encode

    if kind == COMPUTE:
        channel.send(ROWS, encode({"result": virga_scalars.compute(site, decode(body))}))
        return
    parts = channel.parts(kind, body)
    for rows in virga_groups.transform(site, (batch for batch in map(decode, parts) if batch.num_rows)):
        channel.send(ROWS, encode({f"_{i}": column for i, column in enumerate(rows.flatten())}))
    for _ in parts:  # The function need not read all its rows.
        pass


def describe(error: Exception) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if Path(frame.filename).parent != HOME]
    return "".join(report.format())


def serve(channel: Channel) -> None:
    setup = b""
    while True:
        kind, body = channel.receive()
        if kind == SET_UP:
            setup = body
            continue
        try:
            answer(channel, setup, kind, body)
            channel.send(DONE)
        except Exception as error:
            channel.send(RAISED, describe(error).encode(errors="replace"))


if __name__ == "__main__":
    try:
        with open(3, "rb") as requests, open(4, "wb") as replies:
            os.set_inheritable(3, False)
            os.set_inheritable(4, False)
            serve(Channel(requests, replies))
    finally:
        shutil.rmtree(HOME, ignore_errors=True)
