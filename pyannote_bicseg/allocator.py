"""Tuning for processes that are ours: the command line and its workers, never a user's program."""


def keep_freed_memory() -> None:
    """Have glibc keep one chunk's memory for the next, and not hand it back to the kernel.

    It does so for all smaller blocks once it has freed a large one: see M_MMAP_THRESHOLD in
    mallopt(3). Other allocators ignore this.
    """
    bytes(8 << 20)
