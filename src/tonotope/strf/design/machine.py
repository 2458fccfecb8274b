"""What a fit needs from the computer: memory, and one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import psutil
import sklearn.base  # noqa: F401  (loads the BLAS and OpenMP that the controller must see)
from threadpoolctl import ThreadpoolController

SQUARE_MATRICES = 6  # the most that a fit holds at one time
_CONTROLLER = ThreadpoolController()
_HELD = ContextVar("held", default=False)


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread, as a context or a decorator.

    NumPy and SciPy each bring a pool of threads that spin while they wait. A fit
    alternates between the two, and on a busy computer runs tens of times slower.
    """
    if _HELD.get():
        yield
        return
    # glibc returns freed matrices to the system, and faults them in again, until it
    # has seen one large block freed (mallopt(3), M_MMAP_THRESHOLD). That can halve our
    # speed. The block is never touched, so it takes no memory.
    np.empty(32_000_000, dtype=np.uint8)
    with _CONTROLLER.limit(limits=1):
        token = _HELD.set(True)
        try:
            yield
        finally:
            _HELD.reset(token)


def check_memory(n_lags: int, n_channels: int) -> None:
    """Refuse a filter whose matrices would not fit in memory."""
    needed = SQUARE_MATRICES * 8 * (n_lags * n_channels) ** 2
    if needed > (memory := psutil.virtual_memory().total):
        raise ValueError(
            f"A filter of {n_lags} lags by {n_channels} channels is too large: fitting "
            f"it needs {needed / 1e9:,.0f} GB of memory and this computer has "
            f"{memory / 1e9:.0f} GB. Use fewer lags or channels, and check that the "
            "stimulus is (time, channel)."
        )
