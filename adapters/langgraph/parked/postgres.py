"""Reads the tables of a `PostgresSaver`, only ever in read-only transactions."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.base import SerializerProtocol
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row

from resume_conformance import AdapterMistake
from resume_conformance.adapters.langgraph.parked.store import PAGE, STOPPED, Copy, Head
from resume_conformance.adapters.langgraph.postgres import why_refused

_STARTS_NODES = "(key ^@ 'branch:' OR key ^@ 'join:' OR key IN ('__start__', '__pregel_tasks'))"
# Null if it is no object, so that one damaged checkpoint does not fail the query.
_OBJECT = """jsonb_path_query_first(checkpoint, '$.{} ? (@.type() == "object")')"""
_NEWEST = """
    FROM checkpoints WHERE thread_id = t.thread_id AND checkpoint_ns = ''
    ORDER BY checkpoint_id DESC LIMIT 1
"""
_IS_STOPPED = f"""EXISTS (
    SELECT FROM checkpoint_writes w WHERE w.thread_id = t.thread_id AND w.checkpoint_ns = ''
    AND w.checkpoint_id = c.checkpoint_id AND {STOPPED} OFFSET 0
) AS stopped"""
# Of the values, only those that start nodes leave the server. Some are inline, and some are blobs.
# OFFSET 0 keeps the planner to look-ups by key, whatever the tables' statistics say.
_HEADS = f"""
    SELECT t.thread_id, {_IS_STOPPED}, checkpoint -> 'v' AS v, versions, (
        SELECT jsonb_object_agg(key, value) FROM jsonb_each(inline) WHERE {_STARTS_NODES}
    ) AS inline, (
        SELECT array_agg(ARRAY[convert_to(key, 'UTF8'), convert_to(type, 'UTF8'), blob])
        FROM jsonb_each_text(versions), LATERAL (
            SELECT type, blob FROM checkpoint_blobs WHERE thread_id = t.thread_id
            AND checkpoint_ns = '' AND channel = key AND version = value OFFSET 0
        ) b WHERE {_STARTS_NODES} AND type <> 'empty'
    ) AS blobs
    FROM (
        SELECT DISTINCT thread_id FROM checkpoints WHERE checkpoint_ns = '' AND thread_id {{}} %s
        ORDER BY thread_id LIMIT {PAGE}
    ) t, LATERAL (
        SELECT checkpoint_id, checkpoint, {_OBJECT.format("channel_versions")} AS versions,
            {_OBJECT.format("channel_values")} AS inline
        {_NEWEST}
    ) c ORDER BY t.thread_id
"""
_THREAD = f"""
    SELECT {_IS_STOPPED},
        ARRAY(SELECT DISTINCT checkpoint_ns FROM checkpoints WHERE thread_id = t.thread_id) AS ns
    FROM (SELECT %s::text AS thread_id) t, LATERAL (SELECT checkpoint_id {_NEWEST}) c
"""
_FIXES = {
    "42P01": "It lacks the tables of a PostgresSaver. If they are in another schema, "
    "add ?options=-csearch_path%3DSCHEMA to the address.",
    "42703": "Its tables are not those of a PostgresSaver.",
    "42501": "Grant the role SELECT on checkpoints, checkpoint_blobs and checkpoint_writes.",
}


class PostgresStore:
    package = "langgraph-checkpoint-postgres"

    def __init__(self, address: str) -> None:
        try:
            given: dict[str, Any] = {"connect_timeout": 10, **conninfo_to_dict(address)}
        except (psycopg.Error, UnicodeError):
            raise AdapterMistake(
                "--store is not a PostgreSQL address. Write postgresql://USER@HOST:PORT/DATABASE."
            ) from None
        try:
            # No prepared statement and no setting of the session, so that a pooler will do.
            self._connection = psycopg.Connection.connect(
                autocommit=True, prepare_threshold=None, row_factory=dict_row, **given
            )
        except (psycopg.Error, UnicodeError) as error:
            raise AdapterMistake(f"Cannot connect to --store: {why_refused(error)}.") from None
        self._connection.read_only = True
        self._connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        self.description = f"the PostgreSQL database {self._connection.info.dbname}"
        # So that a wrong database or role shows at once.
        self.heads(None)

    def count(self) -> int:
        query = "SELECT count(DISTINCT thread_id) FROM checkpoints WHERE checkpoint_ns = ''"
        with self._reading() as connection:
            return int(connection.execute(query).fetchall()[0]["count"])

    def heads(self, after: str | None) -> list[Head]:
        query = _HEADS.format(">=" if after is None else ">")
        with self._reading() as connection:
            # With no statistics, as after a restore, each page would sort the rest of the table.
            connection.execute("SET LOCAL enable_sort = off")
            rows = connection.execute(query, (after or "",), binary=True).fetchall()
        return [Head(row["thread_id"], row["stopped"], partial(_load, row)) for row in rows]

    @contextmanager
    def copy_of(self, thread: str) -> Iterator[Copy]:
        """The copy is the transaction's snapshot, from which the saver reads into memory."""
        with self._reading() as connection:
            row = connection.execute(_THREAD, (thread,)).fetchone() or {}
            yield Copy(
                row.get("ns", ()),
                row.get("stopped", False),
                lambda serde: PostgresSaver(connection, serde=serde),
            )

    @contextmanager
    def _reading(self) -> Iterator[psycopg.Connection[DictRow]]:
        try:
            with self._connection.transaction(force_rollback=True):
                # Compiling a query would take longer than running it.
                self._connection.execute("SET LOCAL jit = off")
                yield self._connection
                # The saver's error must not pass for the thread's fault if the server has gone.
                if self._connection.broken:
                    raise psycopg.OperationalError
        except psycopg.Error as error:
            fix = _FIXES.get(error.sqlstate or "", "Check the server, and try again.")
            raise AdapterMistake(
                f"Cannot read {self.description} ({type(error).__name__}). {fix}"
            ) from None


def _load(row: DictRow, serde: SerializerProtocol) -> dict[str, Any]:
    blobs = {
        channel.decode(): serde.loads_typed((kind.decode(), data))
        for channel, kind, data in row["blobs"] or ()
    }
    values = (row["inline"] or {}) | blobs
    return {"v": row["v"], "channel_versions": row["versions"], "channel_values": values}
