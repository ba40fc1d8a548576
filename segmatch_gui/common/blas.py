"""Keep linear algebra on one thread.

On small matrices, or beside our own threads, more only get in the way.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

from .threads import on_own_thread

# The limit holds for the whole process, so of several callers the first sets it and the last lifts it.
_lock, _limit, _callers = Lock(), ExitStack(), 0
_controller = cache(ThreadpoolController)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Run a block with one BLAS thread."""
    global _callers
    with _lock:
        if not _callers:
            limit = _on_passing_thread(lambda: _controller().limit(limits=1, user_api="blas"))
            _limit.callback(_on_passing_thread, limit.restore_original_limits)
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()


def _on_passing_thread(change: Callable[[], Any]) -> Any:
    """While a thread that set the limit lives, threadpoolctl ignores every other thread's changes."""
    thread, outcome = on_own_thread(change)
    thread.join()
    return outcome.result()
