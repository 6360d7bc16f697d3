"""Makes a forked worker's memory cheaper. These are hints to Linux, and change no byte of it.

A worker writes to thousands of the template's pages, mostly to count references. Copying them one
fault at a time costs about as much as the worker's own work.
"""

import ctypes
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from mmap import PAGESIZE
from pathlib import Path

SAMPLED_WORKERS = 8

_HUGE_PAGE = 2 << 20
_MADV_POPULATE_WRITE, _MADV_COLLAPSE = 23, 25
_PROCESS_MADVISE, _MOST_RANGES = 440, 1024
# Larger mappings are address space that an allocator has only reserved.
_LARGEST_MAPPING = 1 << 29
# The top byte of an entry in /proc/PID/pagemap: present, anonymous, and in this process alone.
_COPIED = re.compile(b"\x81")
_libc = ctypes.CDLL(None)


def use_huge_pages() -> None:
    """A fork then has fewer page tables to copy. It works from Linux 6.1."""
    for start, end in _writable_mappings():
        for address in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
            _libc.madvise(ctypes.c_void_p(address), ctypes.c_size_t(_HUGE_PAGE), _MADV_COLLAPSE)


class WrittenPages:
    """Learns which pages most workers write to, so that later ones can copy them in one go."""

    def __init__(self) -> None:
        self._samples = 0
        self._writers: Counter[int] = Counter()
        self._batches: list[ctypes.Array[ctypes.c_size_t]] = []

    def sample(self, pid: int) -> None:
        with suppress(OSError), Path(f"/proc/{pid}/pagemap").open("rb") as pagemap:
            for start, end in _writable_mappings():
                first, count = start // PAGESIZE, (end - start) // PAGESIZE
                flags = os.pread(pagemap.fileno(), count * 8, first * 8)[7::8]
                self._writers.update(first + page.start() for page in _COPIED.finditer(flags))
        self._samples += 1
        if self._samples == SAMPLED_WORKERS:
            self._plan(sorted(p for p, n in self._writers.items() if 2 * n >= SAMPLED_WORKERS))
            self._writers.clear()

    def copy(self) -> None:
        """Call in a new worker. It works from Linux 6.13."""
        if self._batches:
            with suppress(OSError, AttributeError):
                itself = os.pidfd_open(os.getpid())
                for batch in self._batches:
                    ranges = ctypes.c_size_t(len(batch) // 2)
                    _libc.syscall(_PROCESS_MADVISE, itself, batch, ranges, _MADV_POPULATE_WRITE, 0)
                os.close(itself)

    def _plan(self, pages: list[int]) -> None:
        """Each batch is an array of `struct iovec`: an address and a length, in turn."""
        words: list[int] = []
        for address in (page * PAGESIZE for page in pages):
            if words and words[-2] + words[-1] == address:
                words[-1] += PAGESIZE
            else:
                words += [address, PAGESIZE]
        for start in range(0, len(words), 2 * _MOST_RANGES):
            batch = words[start : start + 2 * _MOST_RANGES]
            self._batches.append((ctypes.c_size_t * len(batch))(*batch))


def _writable_mappings() -> Iterator[tuple[int, int]]:
    if sys.platform == "linux":
        with suppress(OSError):
            maps = Path("/proc/self/maps").read_bytes()
            for match in re.finditer(rb"^(\w+)-(\w+) rw-p", maps, re.MULTILINE):
                start, end = int(match[1], 16), int(match[2], 16)
                if end - start <= _LARGEST_MAPPING:
                    yield start, end
