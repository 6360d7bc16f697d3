"""Tells which stopped system calls begin a write to the run's folder."""

import struct
from contextlib import suppress
from pathlib import Path

from resume_conformance.harness.processes.stopped_calls import StoppedCall

_WAL_FRAME_HEADER = 24
# The bytes that SQLite locks before it writes: of the database, and of its -shm file.
_RESERVED_BYTE, _WAL_WRITE_BYTE = 0x40000001, 120
_SETS_A_LOCK, _WRITE_LOCK, _LOCK = (6, 7, 37, 38), 1, struct.Struct("hhq")
_NO_STATE = ("/dev/null", "/dev/tty", "/dev/pts/", "/dev/std", "/dev/fd/", "/proc/", "/memfd:")
_CREATED_PATH = {"open": (0, None), "openat": (1, 0), "mkdir": (0, None), "mkdirat": (1, 0)}
# For a call that names a path: what it does, the path's argument, and that of its folder.
_BY_PATH = {
    "rename": ("renames a file to", 1, None),
    "renameat": ("renames a file to", 3, 2),
    "renameat2": ("renames a file to", 3, 2),
    "link": ("links", 1, None),
    "linkat": ("links", 3, 2),
    "unlink": ("removes", 0, None),
    "unlinkat": ("removes", 1, 0),
}


class FileWrites:
    """SQLite makes many system calls for one commit, and they count as one write.

    `elsewhere` has the files outside the folder that were made or changed, and for each whether
    anything was written to it."""

    def __init__(self, folder: Path) -> None:
        self.elsewhere: dict[str, bool] = {}
        self._folder, self._home = f"{folder.resolve()}/", f"{folder.resolve().parent}/"
        self._committing: set[str] = set()

    def note_creation(self, call: StoppedCall) -> None:
        with suppress(OSError):
            path = call.path(*_CREATED_PATH[call.name])
            if not Path(path).is_dir():
                self._note_elsewhere(path, False)

    def is_write_lock(self, call: StoppedCall) -> bool:
        """Whether SQLite is about to take the lock for a transaction that may write."""
        with suppress(OSError, struct.error):
            if call.arguments[1] in _SETS_A_LOCK and (path := call.file(0)).startswith(
                self._folder
            ):
                kind, _, start = _LOCK.unpack(call.memory(2, _LOCK.size))
                wanted = _WAL_WRITE_BYTE if path.endswith("-shm") else _RESERVED_BYTE
                return bool(kind == _WRITE_LOCK and start == wanted)
        return False

    def begun_by(self, call: StoppedCall) -> str:
        """Such as "writes state.json", or nothing if the call begins no write of the run's."""
        with suppress(OSError):
            if call.name in _BY_PATH:
                verb, argument, folder = _BY_PATH[call.name]
                path = call.path(argument, folder)
            else:
                verb = "truncates" if call.name == "ftruncate" else "writes"
                path = call.file(2 if call.name == "copy_file_range" else 0)
            if verb == "removes" and not Path(path).exists():
                return ""
            if not path.startswith(self._folder):
                self._note_elsewhere(path, True)
                return ""
            database, _, ending = path.rpartition("-")
            if ending in ("journal", "wal", "shm") and Path(database).exists():
                begins = self._begins_commit(call, path, verb)
                return f"commits to {database.removeprefix(self._folder)}" if begins else ""
            if not any(Path(path + ending).exists() for ending in ("-journal", "-wal")):
                return f"{verb} {path.removeprefix(self._folder)}"
        return ""

    def _note_elsewhere(self, path: str, written: bool) -> None:
        ignored = path.startswith((self._home, *_NO_STATE)) or "/__pycache__" in path
        if path.startswith("/") and not ignored:
            self.elsewhere[path] = written or self.elsewhere.get(path, False)

    def _begins_commit(self, call: StoppedCall, path: str, verb: str) -> bool:
        was_open = path in self._committing
        if verb != "writes":
            self._committing.discard(path)
            return False
        if path.endswith("-journal"):
            self._committing.add(path)
        elif path.endswith("-wal") and call.arguments[2] == _WAL_FRAME_HEADER:
            # Only the frame that ends a commit gives the size of the database.
            (self._committing.discard if any(call.memory(1, 8)[4:]) else self._committing.add)(path)
        else:
            return False
        return not was_open
