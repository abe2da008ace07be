"""Memory tuning. What lasts is only for our own processes: the command line and its workers."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def keep_freed_memory() -> None:
    """Have glibc keep one chunk's memory for the next, and not hand it back to the kernel.

    It does so for all smaller blocks once it has freed a large one: see M_MMAP_THRESHOLD in
    mallopt(3). Other allocators ignore this.
    """
    bytes(8 << 20)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Keep the garbage collector from going over and over many new objects that all stay."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
