"""Tells which stopped system calls begin a write to the run's folder."""

from contextlib import suppress
from pathlib import Path

from resume_conformance.harness.processes.stopped_calls import StoppedCall

_WAL_FRAME_HEADER = 24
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
    """SQLite makes many system calls for one commit, and they count as one write."""

    def __init__(self, folder: Path) -> None:
        self._folder = f"{folder.resolve()}/"
        self._committing: set[str] = set()

    def begun_by(self, call: StoppedCall) -> str:
        """Such as "writes state.json", or nothing if the call begins no write of the run's."""
        with suppress(OSError):
            if call.name in _BY_PATH:
                verb, argument, folder = _BY_PATH[call.name]
                path = call.path(argument, folder)
            else:
                verb = "truncates" if call.name == "ftruncate" else "writes"
                path = call.file(2 if call.name == "copy_file_range" else 0)
            if not path.startswith(self._folder) or (verb == "removes" and not Path(path).exists()):
                return ""
            database, _, ending = path.rpartition("-")
            if ending in ("journal", "wal", "shm") and Path(database).exists():
                begins = self._begins_commit(call, path, verb)
                return f"commits to {database.removeprefix(self._folder)}" if begins else ""
            if not any(Path(path + ending).exists() for ending in ("-journal", "-wal")):
                return f"{verb} {path.removeprefix(self._folder)}"
        return ""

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
