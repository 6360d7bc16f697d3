"""Moves the program's clock and timers, through what it loaded as it started."""

import asyncio
import mmap
from contextlib import suppress
from pathlib import Path

# Each unit changes, so a key that holds any one of them does.
NEXT_DAY = 24 * 3600 + 3600 + 60 + 1
_LIBFAKETIME = ("lib*/faketime/libfaketime.so.1", "lib/*/faketime/libfaketime.so.1")


def next_day_variables(folder: Path, pid: int | None) -> dict[str, str]:
    """What moves the date for a process like this one. It is empty if nothing can.

    Python and Node listen in `folder`. libfaketime would break the sleeps of some Pythons."""
    if (folder / str(pid)).exists():
        return {"RESUME_SWEEP_SHIFT": str(NEXT_DAY)}
    roots = (Path("/usr"), Path("/usr/local"))
    library = next((p for root in roots for form in _LIBFAKETIME for p in root.glob(form)), None)
    if not (library and _asks_libc_the_time(pid)):
        return {}
    return {
        "LD_PRELOAD": str(library),
        "FAKETIME": f"+{NEXT_DAY}",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    }


async def skip_wait(folder: Path, pid: int | None, client_port: int) -> str:
    """The process's reply: "skipped", "none" or "unknown". See `sitecustomize/timers.py`."""
    with suppress(OSError):
        reader, writer = await asyncio.open_unix_connection(folder / str(pid))
        try:
            writer.write(b"%d" % client_port)
            return (await asyncio.wait_for(reader.read(16), 2)).decode() or "unknown"
        finally:
            writer.close()
    return "unknown"


def _asks_libc_the_time(pid: int | None) -> bool:
    """A static program cannot be given a library, and Go asks the kernel itself."""
    with (
        suppress(OSError, ValueError),
        Path(f"/proc/{pid}/exe").open("rb") as file,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as program,
    ):
        return program.find(b"libc.so.6") >= 0 > program.find(b"\xff Go buildinf:")
    return False
