"""CrewAI's checkpoints: where they are, how to find the newest, and how to damage it."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from crewai.state import CheckpointConfig, JsonProvider, SqliteProvider
from crewai.state.checkpoint_config import CheckpointEventType

from resume_conformance import rewrite_newest_row

Rewrite = Callable[[str], str]


class Checkpoints:
    """One run's checkpoints. The newest is the one that `crewai checkpoint resume` would take."""

    provider: type[JsonProvider | SqliteProvider]
    location: Path

    def newest(self) -> str | None:
        raise NotImplementedError

    def rewrite_newest(self, rewrite: Rewrite) -> bool:
        raise NotImplementedError

    def config(self, event: CheckpointEventType) -> CheckpointConfig:
        return CheckpointConfig(
            location=str(self.location), on_events=[event], provider=self.provider()
        )


def restoring(checkpoint: str | None) -> CheckpointConfig:
    """With nothing to restore this refuses, as `crewai checkpoint resume` does."""
    if checkpoint is None:
        raise FileNotFoundError("CrewAI has saved no checkpoint of this run")
    return CheckpointConfig(restore_from=checkpoint)


class JsonCheckpoints(Checkpoints):
    provider = JsonProvider

    def __init__(self, store: Path) -> None:
        self.location = store / "checkpoints"

    def newest(self) -> str | None:
        # The name breaks a tie, so that copies of a store agree whatever their listing order.
        files = [(path.stat().st_mtime_ns, str(path)) for path in self.location.rglob("*.json")]
        return max(files)[1] if files else None

    def rewrite_newest(self, rewrite: Rewrite) -> bool:
        if newest := self.newest():
            Path(newest).write_text(rewrite(Path(newest).read_text("utf-8")), "utf-8")
        return newest is not None


class SqliteCheckpoints(Checkpoints):
    provider = SqliteProvider

    def __init__(self, store: Path) -> None:
        self.location = store / "checkpoints.db"

    def newest(self) -> str | None:
        if not self._has_table():
            return None
        with closing(sqlite3.connect(self.location)) as connection:
            row = connection.execute("SELECT id FROM checkpoints ORDER BY rowid DESC").fetchone()
        return f"{self.location}#{row[0]}" if row else None

    def rewrite_newest(self, rewrite: Rewrite) -> bool:
        return rewrite_newest_row(self.location, "checkpoints", "data", rewrite, read="json(data)")

    def _has_table(self) -> bool:
        if not self.location.exists():
            return False
        with closing(sqlite3.connect(self.location)) as connection:
            return bool(connection.execute("PRAGMA table_info(checkpoints)").fetchall())
