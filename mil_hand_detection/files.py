"""Replaces a file so that a crash or a full disk leaves either the old contents or the new."""

import fcntl
import itertools
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, like: Path) -> Iterator[BinaryIO]:
    """A stream whose contents become `path` when the block ends, with the permissions of `like` if that exists.

    Writers of one path take turns, so what the block finds at `path` is what it replaces.
    """
    temporary = path.with_name(f".{path.name}.saving")
    with _claim(temporary) as stream:
        try:
            _copy_permissions(like, stream.fileno())
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        except BaseException:
            temporary.unlink()
            raise
        temporary.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def keep_copy(path: Path, content: bytes) -> Path:
    """Put `content` in `NAME.previous-N` beside `path`, unless such a copy holds it. Copies are never replaced."""
    for number in itertools.count(1):
        copy = path.with_stem(f"{path.stem}.previous-{number}")
        if not os.path.lexists(copy):
            with replacing(copy, like=path) as stream:
                stream.write(content)
            break
        if copy.is_file() and not copy.is_symlink() and copy.read_bytes() == content:
            break
    return copy


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Raises `BlockingIOError` if `path` is locked already. The kernel releases the lock of a process that dies."""
    lock = path.with_name(f".{path.name}.lock")
    with _claim(lock, fcntl.LOCK_NB) as stream:
        with suppress(PermissionError):  # Another user must be able to take over the file that a kill leaves.
            os.fchmod(stream.fileno(), 0o666)
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()


def _claim(temporary: Path, flags: int = 0) -> BinaryIO:
    """The locked, empty temporary file. Its name is fixed, so the next save reuses what a killed one left."""
    while True:
        with ExitStack() as undo:
            stream = undo.enter_context(open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666), "wb"))
            fcntl.flock(stream, fcntl.LOCK_EX | flags)
            with suppress(FileNotFoundError):  # the writer before us renamed or removed it while we waited
                if os.path.samestat(os.fstat(stream.fileno()), temporary.stat()):
                    stream.truncate()
                    undo.pop_all()
                    return stream


def _copy_permissions(source: Path, descriptor: int) -> None:
    with suppress(FileNotFoundError, PermissionError):  # only root may give a file away, and FAT has no modes
        status = source.stat()
        os.fchmod(descriptor, status.st_mode & 0o777 | 0o200)
        os.fchown(descriptor, status.st_uid, status.st_gid)
