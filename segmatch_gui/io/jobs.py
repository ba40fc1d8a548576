"""Run one function over many files with dask, on this machine or a cluster, and resume after a break."""

import shutil
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from ..common.progress import Cancelled
from ..common.threads import thread_count
from .archive import read_archive, write_archive
from .cluster import Answer, cluster_answers
from .files import describe_error
from .fingerprints import code_fingerprint, fingerprint, library_versions

_FORMAT = "segmatch job result"
_KEEP_SECONDS = 14 * 24 * 3600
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
        Paths, or tuples that hold paths. A kept result is used only while the code, the libraries, the
        function's arguments, the item, and each file among them are unchanged.
    resumable
        Whether results are kept. The result of a lone item never is.
    """

    def __init__(
        self, function: Callable[[Any], Any], items: Sequence[Hashable], resumable: bool = True
    ) -> None:
        self.function, self.items = function, list(dict.fromkeys(items))
        self.resumable = resumable and len(self.items) > 1
        name = fingerprint((code_fingerprint(), library_versions(), function))
        self._folder = user_cache_path("segmatch") / "jobs" / name
        self._files = {item: self._folder / f"{fingerprint(item)}.zip" for item in self.items}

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

        def keep(index: int, answer: Answer) -> None:
            result, error = answer
            if error is None and self.resumable:
                with suppress(OSError, ValueError):  # With no cache the job still runs, but cannot resume.
                    self._folder.mkdir(0o700, parents=True, exist_ok=True)
                    write_archive(self._files[pending[index]], result, _FORMAT, overwrite=True)
            receive(Outcome(pending[index], result, error))

        attempt = partial(_attempt, self.function)
        if pending and scheduler:
            with closing(cluster_answers(attempt, pending, scheduler)) as answers:
                for index, answer in answers:
                    keep(index, answer)
        elif pending:
            _run_locally(attempt, pending, keep)

    def note_output(self, item: Hashable, path: Path) -> None:
        """Record that `path` has just been written from this item's result."""
        with suppress(OSError):
            self._receipt(item, path).touch()

    def is_output(self, item: Hashable, path: Path) -> bool:
        """Whether `path` is still as it was at `note_output`."""
        return self._receipt(item, path).is_file()

    def forget(self) -> None:
        """Delete the results that were kept."""
        stems = {file.stem for file in self._files.values()}
        with suppress(OSError):
            for file in self._folder.iterdir():
                if file.name.partition(".")[0] in stems:
                    file.unlink()
            self._folder.rmdir()

    def _receipt(self, item: Hashable, path: Path) -> Path:
        return self._files[item].with_suffix(f".{fingerprint(path)}")

    def _forget_abandoned_jobs(self) -> None:
        with suppress(OSError):
            for folder in self._folder.parent.iterdir():
                if folder != self._folder and folder.stat().st_mtime < time.time() - _KEEP_SECONDS:
                    shutil.rmtree(folder)


def _attempt(function: Callable[[Any], Any], item: Any) -> Answer:
    try:
        return function(item), None
    except Cancelled:
        raise
    except Exception as error:
        return None, describe_error(error)


def _run_locally(
    attempt: Callable[[Any], Answer], items: list[Any], keep: Callable[[int, Answer], None]
) -> None:
    if len(items) == 1:  # dask takes longer to load than most items do.
        keep(0, attempt(items[0]))
        return
    import dask.threaded

    def after_task(key: tuple[str, int], boxed: list[Answer], *_: Any) -> None:
        keep(key[1], boxed.pop())  # dask holds each box to the end, and memory must not grow with the folder.

    def task(item: Any) -> list[Answer]:
        return [attempt(item)]

    graph = {("item", index): (partial(task, item),) for index, item in enumerate(items)}
    callbacks = [(None, None, None, after_task, None)]
    dask.threaded.get(
        graph, list(graph), num_workers=min(thread_count(), _MAX_LOCAL_ITEMS), callbacks=callbacks
    )
