"""Keeping the allocator from handing memory back between the steps of a job."""

import ctypes
import os
from functools import cache

_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3  # The numbers of these settings in glibc.


@cache
def keep_freed_memory() -> None:
    """From now on, glibc keeps up to 256 MB that was freed, and serves blocks of up to 32 MB from it.

    By default it returns a step's arrays to the system, and the next step spends up to half of its time
    on faulting the pages in again.
    """
    if "CS_GNU_LIBC_VERSION" in getattr(os, "confstr_names", ()):
        for setting, size in ((_TRIM_THRESHOLD, 2**28), (_TOP_PAD, 2**26), (_MMAP_THRESHOLD, 2**25)):
            ctypes.CDLL(None).mallopt(setting, size)
