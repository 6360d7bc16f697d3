"""A digest of a store's folder, which shows whether damage or erasure changed anything."""

import hashlib
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

_BESIDE_SQLITE = ("-wal", "-shm", "-journal")


def store_digest(folder: Path) -> dict[Path, bytes]:
    digests = {}
    for path in folder.rglob("*"):
        with suppress(OSError):  # A server may remove its files meanwhile.
            if path.is_file() and not path.name.endswith(_BESIDE_SQLITE):
                digests[path] = _digest(path)
    return digests


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        if file.read(16) == b"SQLite format 3\0":
            with suppress(sqlite3.Error):
                return _digest_of_rows(path)
        file.seek(0)
        return hashlib.file_digest(file, "sha256").digest()


def _digest_of_rows(database: Path) -> bytes:
    """Merely opening a database may rewrite its files. So its rows count, read from a copy."""
    with tempfile.TemporaryDirectory(prefix="resume-") as scratch:
        for suffix in ("", "-wal", "-journal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{database}{suffix}", Path(scratch, f"copy{suffix}"))
        with closing(sqlite3.connect(Path(scratch, "copy"))) as copy:
            # Not a dump, which would cut a text at its first zero byte.
            copy.text_factory = bytes
            names = copy.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            tables = (name.decode().replace('"', '""') for (name,) in names)
            rows = {table: copy.execute(f'SELECT * FROM "{table}"').fetchall() for table in tables}
    return hashlib.sha256(repr(rows).encode()).digest()
