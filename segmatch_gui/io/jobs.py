"""Run one function over many files with dask, on this machine or a cluster, and resume after a break."""

import dataclasses
import hashlib
import shutil
import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path

from ..common.parameters import Parameters
from ..common.progress import Cancelled
from ..common.threads import thread_count
from .archive import read_archive, write_archive
from .files import describe_error

_FORMAT = "segmatch job result"
_KEEP_SECONDS = 14 * 24 * 3600
_CONNECT_SECONDS = 10
_MAX_LOCAL_ITEMS = 8  # Each item in hand takes memory, and its kernels use further cores themselves.


class Outcome(NamedTuple):
    """How one item went. `error` is None if it succeeded."""

    item: Any
    result: Any = None
    error: str | None = None
    resumed: bool = False


class Job:
    """`function(item)` for each item. Results are kept on disk until `forget`, so a rerun skips them.

    Parameters
    ----------
    function
        A module-level function or a `functools.partial` of one. It returns what `write_archive` stores.
    items
        Paths, or tuples that hold paths. A kept result is used only while the function's arguments, the
        item, and the size and time of each file among them are unchanged.
    """

    def __init__(self, function: Callable[[Any], Any], items: Sequence[Hashable]) -> None:
        self.function, self.items = function, list(items)
        self._folder = user_cache_path("segmatch") / "jobs" / _digest((version("segmatch-gui"), function))
        self._files = {item: self._folder / f"{_digest(item)}.zip" for item in self.items}

    def is_done(self, item: Hashable) -> bool:
        """Whether an earlier run left this item's result."""
        return self._files[item].is_file()

    def run(self, receive: Callable[[Outcome], object], scheduler: str | None = None) -> None:
        """Give `receive` each outcome as it comes, on the caller's thread. It may raise to stop the job."""
        self._forget_abandoned_jobs()
        pending = []
        for item in self.items:
            try:
                result = read_archive(self._files[item], _FORMAT)
            except (OSError, ValueError):
                pending.append(item)
            else:
                receive(Outcome(item, result, resumed=True))

        def keep(index: int, result: Any, error: str | None) -> None:
            if error is None:
                with suppress(OSError):  # With no writable cache the job still runs, but cannot resume.
                    self._folder.mkdir(0o700, parents=True, exist_ok=True)
                    write_archive(self._files[pending[index]], result, _FORMAT, overwrite=True)
            receive(Outcome(pending[index], result, error))

        if pending and scheduler:
            _run_on_cluster(self.function, pending, keep, scheduler)
        elif pending:
            _run_locally(self.function, pending, keep)

    def forget(self) -> None:
        """Delete the results that were kept."""
        with suppress(OSError):
            for file in self._files.values():
                file.unlink(missing_ok=True)
            self._folder.rmdir()

    def _forget_abandoned_jobs(self) -> None:
        with suppress(OSError):
            for folder in self._folder.parent.iterdir():
                if folder != self._folder and folder.stat().st_mtime < time.time() - _KEEP_SECONDS:
                    shutil.rmtree(folder)


_Keep = Callable[[int, Any, str | None], None]


def _attempt(function: Callable[[Any], Any], item: Any) -> list[Any]:
    """The result and the error, one of which is None."""
    try:
        return [function(item), None]
    except Cancelled:
        raise
    except Exception as error:
        return [None, describe_error(error)]


def _run_locally(function: Callable[[Any], Any], items: list[Any], keep: _Keep) -> None:
    import dask.threaded

    def after_task(key: tuple[str, int], answer: list[Any], *_: Any) -> None:
        keep(key[1], *answer)
        answer.clear()  # dask holds every answer until the end, and memory must not grow with the folder.

    graph = {("item", index): (partial(_attempt, function, item),) for index, item in enumerate(items)}
    callbacks = [(None, None, None, after_task, None)]
    dask.threaded.get(
        graph, list(graph), num_workers=min(thread_count(), _MAX_LOCAL_ITEMS), callbacks=callbacks
    )


def _run_on_cluster(function: Callable[[Any], Any], items: list[Any], keep: _Keep, scheduler: str) -> None:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ModuleNotFoundError:
        raise ValueError("A scheduler needs dask's `distributed`: install the `cluster` extra.") from None

    with Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
        # Workers have their own working folders. The function is one task, so that it is sent only once.
        sent = client.submit(partial, _attempt, _anchored(function), pure=False)
        futures = client.map(_call, [(_anchored(item),) for item in items], attempt=sent, pure=False)
        indices = {future.key: index for index, future in enumerate(futures)}
        finished = as_completed(futures, loop=client.loop)
        del futures
        for future in finished:
            try:
                result, error = future.result()
            except KilledWorker:
                result, error = None, "Every worker that tried it died, perhaps for lack of memory."
            keep(indices[future.key], result, error)
            future.release()


def _call(boxed: tuple[Any], attempt: Callable[[Any], list[Any]]) -> list[Any]:
    return attempt(*boxed)


def _anchored(value: Any) -> Any:
    """`value` with the paths in it made absolute."""
    if isinstance(value, Path):
        return value.absolute()
    if isinstance(value, partial):
        keywords = {name: _anchored(item) for name, item in value.keywords.items()}
        return partial(value.func, *_anchored(value.args), **keywords)
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))(map(_anchored, value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = [field.name for field in dataclasses.fields(value) if field.init]
        return dataclasses.replace(value, **{name: _anchored(getattr(value, name)) for name in fields})
    return value


def _digest(value: Any) -> str:
    digest = hashlib.sha256()
    for piece in _identity(value):
        digest.update(piece if isinstance(piece, bytes) else ascii(piece).encode())
    return digest.hexdigest()[:32]


def _identity(value: Any) -> Iterator[Any]:
    """What tells `value` from any other, in pieces that are the same in every process."""
    if isinstance(value, Path):
        yield str(value.absolute())
        with suppress(OSError):
            yield value.stat().st_size, value.stat().st_mtime_ns
    elif isinstance(value, np.ndarray):
        yield from (value.dtype.str, value.shape, value.tobytes())
    elif isinstance(value, partial):
        yield from _identity((value.func, value.args, value.keywords))
    elif isinstance(value, Mapping | Parameters):
        yield from _identity(list(dict(value).items()))
    elif isinstance(value, tuple | list):
        yield [len(value)]
        for item in value:
            yield from _identity(item)
    elif hasattr(value, "__qualname__"):
        yield value.__module__, value.__qualname__
        yield from _identity(getattr(value, "__self__", None))
    elif dataclasses.is_dataclass(value):
        yield from _identity([type(value), *(getattr(value, f.name) for f in dataclasses.fields(value))])
    elif value is None or isinstance(value, str | bytes | int | float | np.generic):
        yield (value,)
    else:
        yield from _identity((type(value), vars(value)))
