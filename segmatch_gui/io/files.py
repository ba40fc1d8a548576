"""Find input files, name them in errors, and create output files without risk to what is there."""

import errno
import math
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..common.progress import Cancelled

PathLike = str | os.PathLike[str]

TIFF_SUFFIXES = (".tif", ".tiff")
JPEG_SUFFIXES = (".jpg", ".jpeg")
_LOSSLESS_SUFFIXES = (".png", *TIFF_SUFFIXES, ".bmp", ".gif", ".pbm", ".pgm", ".ppm", ".pnm", ".npy")
IMAGE_SUFFIXES = (*_LOSSLESS_SUFFIXES, *JPEG_SUFFIXES, ".webp")
LABELS_ONLY_SUFFIXES = (".seg", ".mat")
LABEL_SUFFIXES = (*LABELS_ONLY_SUFFIXES, *_LOSSLESS_SUFFIXES)
CONTENT_SUFFIXES = (*IMAGE_SUFFIXES, *LABELS_ONLY_SUFFIXES)

MAX_FILE_BYTES = 2**32
"""The most that the arrays of one file may take once unpacked."""

MAX_TEXT_BYTES = 2**27


def check_byte_count(shape: Sequence[int], item_size: int) -> int:
    """The bytes that an array of a declared shape needs, refused if they are past the limit."""
    count = math.prod(int(side) for side in shape) * item_size
    if count > MAX_FILE_BYTES:
        raise ValueError(f"It declares {count:,} bytes of data; the limit is {MAX_FILE_BYTES:,}.")
    return count


def read_lines(path: Path, errors: str = "strict") -> list[str]:
    """The lines of a UTF-8 file, with any line ends. A reader of numbers alone may "replace" other bytes."""
    check_text_size(path)
    try:
        with path.open(encoding="utf-8-sig", errors=errors) as file:
            return file.readlines()
    except UnicodeDecodeError:
        raise ValueError('The text is not UTF-8. Save it so; spreadsheets call that "CSV UTF-8".') from None


def check_text_size(path: Path) -> None:
    """Refuse a text file past the limit; split into lines and cells, it takes many times its size."""
    if (size := path.stat().st_size) > MAX_TEXT_BYTES:
        raise ValueError(f"It takes {size:,} bytes, and the limit for a text file is {MAX_TEXT_BYTES:,}.")


@contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Turn whatever goes wrong while a file is decoded into a ValueError that names the file.

    A file that cannot be opened at all raises the usual OSError.
    """
    path = Path(path)
    with path.open("rb") as file:
        if not file.read(1):
            raise ValueError(f"{path}: The file is empty.")
    try:
        yield path
    except (Cancelled, MemoryError):
        raise
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    except Exception as error:  # Decoders meet damage with any exception, from EOFError to zlib.error.
        raise ValueError(f"{path}: The file is damaged or not of this format ({error}).") from error


def list_images(paths: PathLike | Iterable[PathLike], suffixes: Sequence[str] = IMAGE_SUFFIXES) -> list[Path]:
    """The images in one or more folders, in natural order (2 before 10). Files are passed on as they are.

    Suffixes match in any letter case. Hidden files and subfolders are left out, and a folder with no
    match raises ValueError.
    """
    found = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if not path.is_dir():
            found.append(path)
            continue
        files = [
            file
            for file in path.iterdir()
            if file.suffix.lower() in suffixes and not file.name.startswith(".") and not file.is_dir()
        ]
        if not files:
            raise ValueError(
                f"{path}: The folder holds no {', '.join(suffixes)} file. Its subfolders are not searched."
            )
        found += sorted(files, key=_natural_order)
    return found


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if part.isdecimal() else part for part in parts], path.name


def checked_suffix(path: PathLike, allowed: Sequence[str]) -> str:
    """The path's suffix in lower case, which must be one of `allowed`."""
    suffix = Path(path).suffix.lower()
    if suffix not in allowed:
        raise ValueError(f"{path}: The name must end in {' or '.join(allowed)}.")
    return suffix


def check_new(path: PathLike, overwrite: bool = False) -> None:
    """Raise now if `new_file` would refuse this path, so that no long computation is wasted."""
    if Path(path).exists() and not Path(path).is_file():
        raise ValueError(f"{path}: This is a folder or a device, and a file name is needed.")
    if not overwrite and os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, "The file exists, and was not replaced", str(path))
    folder = next(parent for parent in Path(path).resolve().parents if parent.exists())
    if not folder.is_dir():
        raise ValueError(f"{path}: {folder} is not a folder.")
    if not os.access(folder, os.W_OK):
        raise PermissionError(errno.EACCES, "Its folder cannot be written to", str(path))


@contextmanager
def new_file(path: PathLike, overwrite: bool = False) -> Iterator[Path]:
    """A draft to write to, which becomes `path` in one step if the block ends without an error.

    The draft has the same suffix, in lower case. Missing folders are made. An existing file raises
    FileExistsError unless `overwrite` is set.
    """
    check_new(path, overwrite)
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}{Path(path).suffix.lower()}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        check_new(path, overwrite)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def describe_error(error: BaseException) -> str:
    """An error as one line for a user."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return f"There is not enough memory. {error}".strip()
    cause = " ".join(str(error).splitlines())
    return cause if isinstance(error, ValueError | OSError) else f"{type(error).__name__}: {cause}"


def subfolders(folder: Path) -> dict[str, Path]:
    """A folder's folders, by name in lower case. Hidden ones and what archivers add are left out."""
    found: dict[str, Path] = {}
    for child in sorted(folder.iterdir()):
        is_listed = child.is_dir() and not child.name.startswith((".", "__"))
        if is_listed and found.setdefault(child.name.casefold(), child) != child:
            raise ValueError(f"{folder} has two folders that differ only in letter case: {child.name}.")
    return found


def by_stem(files: Iterable[Path]) -> dict[str, list[Path]]:
    """Files grouped by their names in lower case, without the suffix."""
    groups: dict[str, list[Path]] = {}
    for file in files:
        groups.setdefault(file.stem.casefold(), []).append(file)
    return groups
