"""How much of this machine's memory is free, and how much this process holds. Both are 0 where Linux does not tell."""

import mmap
from contextlib import suppress
from io import FileIO  # A test may mock `open` itself.


def free_memory() -> int:
    with suppress(OSError), FileIO("/proc/meminfo") as listing:
        for line in listing.readall().splitlines():
            if line.startswith(b"MemAvailable:"):
                return int(line.split()[1]) * 1024
    return 0


def own_memory() -> int:
    with suppress(OSError), FileIO("/proc/self/statm") as counts:
        _size, resident, *_ = counts.readall().split()
        return int(resident) * mmap.PAGESIZE
    return 0
