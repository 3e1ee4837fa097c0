"""One child process, and the messages that pass to and from it. The other side is internal/pipe."""

import contextlib
import errno
import io
import itertools
import json
import os
import signal
import struct
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple, cast

from ._errors import EngineError, exception

Buffer = bytes | bytearray | memoryview

_REQUEST = struct.Struct("<5Q")  # the call's number; the sizes of the operation, subject, fields and file
_REPLY = struct.Struct("<4Q")  # the call's number; the kind; the sizes of the fields and the file
_RESULT, _ERROR, _PROGRESS = range(3)

_Message = tuple[int, Buffer, Buffer]  # kind, fields and file


class Progress(NamedTuple):
    """How far long work has come. The total is 0 if it is not known."""

    stage: str
    done: float
    total: float


class Lost(Exception):
    """The child ended before it answered."""


def program() -> str:
    bundled = Path(__file__).parent / "bin" / ("juncture.exe" if sys.platform == "win32" else "juncture")
    return os.environ.get("JUNCTURE_BINARY") or str(bundled)


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C until the end of a block. Within Popen, it can lose the id of a process that has started."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[Any] = []
    try:
        signal.signal(signal.SIGINT, lambda _, frame: caught.append(frame))
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            handler(signal.SIGINT, caught[0])


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping) or hasattr(value, "to_dict"):
        return dict(value.items())
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value)
    raise TypeError(f"the engine takes no {type(value).__name__}: {value!r}")


to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain).encode
_from_json = json.JSONDecoder().raw_decode


class Child:
    """A running engine. Any number of threads may call it at once.

    No thread is started: whichever caller finds the pipe free reads it, and hands the others their replies.
    """

    def __init__(self, flags: Sequence[str], progress: Callable[[Progress | None], None] | None) -> None:
        self.ended = False
        self.crashed = False
        self.garbage: deque[tuple[str, str]] = deque()  # operations and subjects that free what nobody needs
        self._progress = progress
        self._numbers = itertools.count()
        self._boxes: dict[int, SimpleQueue[_Message | None]] = {}  # None asks a caller to look again
        self._writing, self._reading = threading.Lock(), threading.Lock()
        self._ahead = b""  # read from the pipe, but not yet used
        self._pipes: tuple[io.FileIO, ...] = ()

        # Ctrl-C must reach only Python, which may catch it and go on.
        windows_flags = 0
        if sys.platform == "win32":
            windows_flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        try:
            # Unbuffered files have no lock that a fork could inherit in a held state.
            self.process = subprocess.Popen(
                [program(), "pipe", *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
                creationflags=windows_flags,
            )
        except OSError as error:
            raise EngineError(f"the engine could not start: {error}") from error
        self._pipes = self._in, self._out = cast(io.FileIO, self.process.stdin), cast(io.FileIO, self.process.stdout)
        if sys.platform == "linux":
            import fcntl

            for pipe in self._pipes:
                with contextlib.suppress(OSError):  # a small pipe is only slower
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)

    def call(
        self, operation: str, subject: str, fields: Mapping[str, Any], file: Sequence[Buffer] = ()
    ) -> tuple[Any, Buffer]:
        """Return an operation's result and its file. The file that is sent is the given bytes, end to end."""
        verb, name, request = operation.encode(), subject.encode(), to_json(fields).encode()
        number = next(self._numbers)
        header = _REQUEST.pack(number, len(verb), len(name), len(request), sum(map(len, file)) if file else 0)
        box = self._boxes[number] = SimpleQueue()
        try:
            self._send(b"".join((header, verb, name, request)), *file)
            kind, reply, data = self._await(box)
        except BaseException:
            # After Ctrl-C the stream may stand within a message, and the work must stop in any case.
            self.stop()
            raise
        finally:
            del self._boxes[number]
        result = _from_json(str(reply, "utf-8"))[0]
        if kind == _ERROR:
            raise exception(result)
        return result, data

    def _send(self, *buffers: Buffer) -> None:
        with self._writing:
            if self.ended:
                raise Lost
            try:
                for buffer in buffers:
                    sent = self._in.write(buffer)
                    while sent < len(buffer):
                        sent += self._in.write(memoryview(buffer)[sent:])
            except BaseException as error:
                if isinstance(error, OSError) and error.errno in (errno.EPIPE, errno.EINVAL):  # the second on Windows
                    raise self._lose() from None
                self.ended = True  # before another thread can write after half a message
                raise

    def _await(self, box: SimpleQueue[_Message | None]) -> _Message:
        told = None
        try:
            while True:
                if box.empty():
                    if self.ended:
                        raise Lost
                    self._read_if_free(box)
                message = box.get()
                if message and message[0] != _PROGRESS:
                    return message
                if message and (told := self._progress):
                    told(Progress(**json.loads(bytes(message[1]))))
        finally:
            if told:
                told(None)

    def _read_if_free(self, box: SimpleQueue[_Message | None]) -> None:
        """Read until there is something in the box, unless another thread is reading."""
        if not self._reading.acquire(blocking=False):
            return
        try:
            while box.empty() and not self.ended:
                number, message = self._read_reply()
                if owner := self._boxes.get(number):
                    owner.put(message)
        except BaseException:
            self.ended = True  # before another thread can read after half a message
            raise
        finally:
            self._reading.release()
            if self.ended or len(self._boxes) > 1:
                self._wake_all()

    def _read_reply(self) -> tuple[int, _Message]:
        ahead = self._ahead = self._ahead or self._out.read(8192)
        if len(ahead) >= _REPLY.size:
            number, kind, fields_size, file_size = _REPLY.unpack_from(ahead)
            middle = _REPLY.size + fields_size
            if len(ahead) == middle + file_size:  # most replies come whole, and alone
                self._ahead = b""
                return number, (kind, ahead[_REPLY.size : middle], ahead[middle:])
        number, kind, fields_size, file_size = _REPLY.unpack(self._read(_REPLY.size))
        return number, (kind, self._read(fields_size), self._read(file_size))

    def _read(self, size: int) -> Buffer:
        ahead = self._ahead
        self._ahead = ahead[size:]
        if len(ahead) >= size:
            return ahead[:size]
        # NumPy asks for huge pages and does not clear them, which is several times quicker for a large table.
        numpy = sys.modules.get("numpy") if size > 1 << 22 else None
        data = memoryview(numpy.empty(size, "u1") if numpy else bytearray(size))
        data[: len(ahead)] = ahead
        rest = data[len(ahead) :]
        while rest:
            count = self._out.readinto(rest)
            if not count:
                raise self._lose()
            rest = rest[count:]
        return data

    def _wake_all(self) -> None:
        for box in self._boxes.copy().values():
            if box.empty():
                box.put(None)

    def _lose(self) -> Lost:
        if not self.ended:
            self.crashed = self.ended = True
        return Lost()

    def stop(self) -> None:
        """End the process, and wait for that. Calls that are under way raise Lost."""
        self.ended = True
        self._wake_all()
        self.process.terminate()
        try:
            self.process.wait(2)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def disown(self) -> None:
        """Let go of the process after a fork: it is the parent's, and must see its pipe close when the parent goes."""
        self.ended, self.process.returncode = True, 0
        self._close_pipes()

    def _close_pipes(self) -> None:
        for pipe in self._pipes:
            pipe.close()

    # Not before, or a thread could be left using a descriptor that has gone to another file.
    __del__ = _close_pipes
