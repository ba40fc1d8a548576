"""Send the items of a job to a dask cluster."""

import dataclasses
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import Any

from .fingerprints import code_fingerprint

_CONNECT_SECONDS = 10

Answer = tuple[Any, str | None]
"""A result and an error, one of which is None."""


def cluster_answers(
    attempt: Callable[[Any], Answer], items: list[Any], scheduler: str
) -> Generator[tuple[int, Answer], None, None]:
    """Each item's index and `attempt(item)`, as the workers finish them."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ModuleNotFoundError:
        raise ValueError("A scheduler needs dask's `distributed`: install the `cluster` extra.") from None

    with Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
        # Workers have their own working folders. The function is one task, so that it is sent only once.
        sent = client.submit(partial, _anchored(attempt), pure=False)
        boxes = [(_anchored(item),) for item in items]
        futures = client.map(_call, boxes, attempt=sent, code=code_fingerprint(), pure=False)
        indices = {future.key: index for index, future in enumerate(futures)}
        finished = as_completed(futures, loop=client.loop)
        del futures
        for future in finished:
            try:
                answer = future.result()
            except KilledWorker:
                answer = None, "Every worker that tried it died, perhaps for lack of memory."
            yield indices[future.key], answer
            future.release()


def _call(boxed: tuple[Any], attempt: Callable[[Any], Answer], code: str) -> Answer:
    if code != code_fingerprint():
        return None, "Its worker runs other SegMatch code than this. Install the same there, and restart it."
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
