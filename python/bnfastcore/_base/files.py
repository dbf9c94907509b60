"""Reading and writing files, with errors that name them."""

from __future__ import annotations

import gzip
import io
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from bnfastcore._base.errors import (
    Error,
    FileError,
    InputError,
    InputTypeError,
    NoSuchFileError,
    TooLargeError,
    brief,
)

PathLike: TypeAlias = str | os.PathLike[str]

# A file that is parsed whole is refused past this size, which a small .gz can also unpack to.
_MAX_BYTES = 2**30
_GZIP_START = b"\x1f\x8b"


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputTypeError(f"expected a path, not {brief(path)}")
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path.expanduser raises on "~nobody")


def extension(path: Path) -> str:
    """Return the extension in lower case, looking through .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def file_errors(path: Path, action: str = "read") -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except (OSError, EOFError, zlib.error) as error:
        kind = NoSuchFileError if isinstance(error, FileNotFoundError) else FileError
        number = getattr(error, "errno", None)
        raise kind(f"cannot {action} {path}: {os.strerror(number) if number else error}") from error


def check_size(path: Path, size: int) -> None:
    if size > _MAX_BYTES:
        raise TooLargeError(f"{path} is over the limit of {_MAX_BYTES:,} bytes for this format")


@contextmanager
def _unpacked(path: Path) -> Iterator[BinaryIO | gzip.GzipFile]:
    """Open a file for reading, looking through gzip whatever its name."""
    with file_errors(path), path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_START) else file


def read_head(path: Path, size: int) -> bytes:
    with _unpacked(path) as file:
        return file.read(size)


def read_bytes(path: Path) -> bytes:
    content = io.BytesIO()
    with _unpacked(path) as file:
        size = path.stat().st_size
        while max(size, content.tell()) <= _MAX_BYTES and (block := file.read(1 << 24)):
            content.write(block)
    check_size(path, max(size, content.tell()))
    return content.getvalue()


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), f"{path}, ")


def decoded(content: bytes, prefix: str = "") -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{prefix}line {line}: the text is not UTF-8") from None


def check_writable(path: Path) -> None:
    """Fail now, rather than after the work whose result goes there."""
    if path.is_dir():
        raise FileError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise NoSuchFileError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise FileError(f"cannot write {path}: permission denied")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of ``path`` only once it is whole and on disk."""
    with file_errors(path, "write"):
        check_writable(path)
        target = path.resolve()  # a link keeps pointing at its file
        if target.exists() and not target.is_file():
            raise FileError(f"cannot write {path}: it is not a regular file")
        draft = target.with_name(f".{target.name[:50]}.{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    with replacing(path) as file:
        file.write(gzip.compress(data, compresslevel=6, mtime=0) if is_gzip(path) else data)
