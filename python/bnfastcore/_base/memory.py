"""Living under a cap on the address space, such as ``ulimit -v``."""

import os
import resource


def spare_address_space() -> None:
    """Under a cap, have pyarrow use the system's allocator. Call this before importing it.

    Its own starts by reserving a gigabyte, and pyarrow ends the process if that leaves too little
    for a small allocation.
    """
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
