"""This process's one child: started when it is first needed, and again after a fork, Ctrl-C or a crash."""

import atexit
import contextlib
import os
import sys
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from ._child import Buffer, Child, Lost, Progress, uninterrupted
from ._errors import EngineError, JunctureError
from ._progress import StatusLine

T = TypeVar("T")

_lock = threading.RLock()
_child: Child | None = None
_flags: list[str] = []
_progress: Callable[[Progress | None], None] | None = StatusLine()


def configure(
    *,
    threads: int = 0,
    max_memory: int | str | None = None,
    seed: int = 0,
    progress: bool | Callable[[Progress | None], None] = True,
) -> None:
    """Set up the engine of this process. What is not given returns to its default, and models stay usable.

    threads: how many cores to use; 0 means all.
    max_memory: bytes, or a size such as "4GiB", for all models and work together.
    seed: for the searches and for EM's starts.
    progress: whether long work shows a line in a terminal or a notebook; or a function, which
        is called four times a second in the waiting thread, and then once with None.
    """
    global _child, _flags, _progress
    flags = [f"--threads={threads}", f"--seed={seed}"] + ([f"--max-memory={max_memory}"] if max_memory else [])
    shown = progress if callable(progress) else StatusLine() if progress else None
    with _lock:
        child = Child(flags, shown)
        try:
            child.call("list", "", {})
        except Lost:
            raise ValueError(f"the engine refused {' '.join(flags)}") from None
        shutdown()
        _child, _flags, _progress = child, flags, shown


@atexit.register
def shutdown() -> None:
    """End the child process and free its memory. The next call starts another."""
    global _child
    with _lock:
        if _child:
            _child.stop()
        _child = None


def _current() -> Child:
    global _child
    with _lock:
        if not _child or _child.ended:
            shutdown()
            with uninterrupted():
                _child = Child(_flags, _progress)
        return _child


def run(work: Callable[[Child], T]) -> T:
    """Do work with the child. If that is lost, the work starts again with a new one, but only once after a crash."""
    crashed = False
    while True:
        child = _child
        if not child or child.ended:
            child = _current()
        try:
            if child.garbage:
                _collect(child)
            return work(child)
        except Lost:
            if child.crashed and crashed:
                status = child.process.returncode
                cause = f"signal {-status}" if status and status < 0 else f"exit status {status}"
                raise EngineError(f"the engine ended twice, with {cause}; it may have run out of memory") from None
            crashed = crashed or child.crashed


def _collect(child: Child) -> None:
    with contextlib.suppress(IndexError):
        while True:
            with contextlib.suppress(JunctureError):
                child.call(*child.garbage.popleft(), {})


class Resident:
    """Something that lives in the child, and that can be put into a new one.

    A subclass keeps all that _install needs, and can then be pickled, and used after a fork or a crash.
    """

    _release = "release"  # the operation that frees it
    _home: tuple[Child, str] | None = None

    def _install(self, child: Child) -> str:
        """Make the thing in the child, and return the name that it has there."""
        raise NotImplementedError

    def _settle(self, child: Child, name: str) -> str:
        # A finaliser may run in the middle of a call, so it only leaves a note.
        weakref.finalize(self, child.garbage.append, (self._release, name))
        self._home = child, name
        return name

    def _name_in(self, child: Child) -> str:
        home = self._home
        return home[1] if home and home[0] is child else self._settle(child, self._install(child))

    def _call(self, operation: str, fields: Mapping[str, Any], file: Sequence[Buffer] = ()) -> tuple[Any, Buffer]:
        return run(lambda child: child.call(operation, self._name_in(child), fields, file))

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_home"}


def _after_fork() -> None:
    global _child, _lock
    if _child:
        _child.disown()
    _child, _lock = None, threading.RLock()


if sys.platform != "win32":
    # The lock keeps a fork from copying the pipes of a child that is only half started.
    os.register_at_fork(
        before=lambda: _lock.acquire(), after_in_parent=lambda: _lock.release(), after_in_child=_after_fork
    )
