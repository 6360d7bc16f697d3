"""The Graph API on `PostgresSaver`, in a schema of our own."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any
from uuid import uuid4

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row
from psycopg.sql import SQL, Identifier

from resume_conformance import AdapterMistake, Damage, Run, damaged_json
from resume_conformance.adapters.langgraph.adapter import LangGraph, Saver
from resume_conformance.adapters.langgraph.cluster import DSN_VARIABLE, private_cluster

_TABLES = ("checkpoints", "checkpoint_blobs", "checkpoint_writes")
# libpq's own messages quote the DSN, so only these phrases are passed on.
_CAUSES = {
    "authentication failed": "the user or the password was refused",
    "no password": "the server wants a password",
    "does not exist": "the database or the user does not exist",
    "too many": "the server has no connection to spare",
    "timeout": "the server did not answer in time",
    "unsupported startup parameter": "a pooler refused the search_path; connect directly",
}


class OnPostgres(LangGraph):
    @contextmanager
    def serve(self, folder: Path) -> Iterator[Mapping[str, Any]]:
        with nullcontext("") if os.environ.get(DSN_VARIABLE) else private_cluster(folder) as dsn:
            server = {"private_dsn": dsn, "schema": f"resume_conformance_{uuid4().hex}"}
            schema = Identifier(server["schema"])
            _create_schema(server, schema)
            try:
                with _connect(server) as connection:
                    PostgresSaver(connection).setup()
                yield server
            finally:
                with _connect(server) as connection:
                    connection.execute(SQL("DROP SCHEMA {} CASCADE").format(schema))

    @contextmanager
    def saver(self, run: Run) -> Iterator[Saver]:
        with _connect(run.server) as connection:
            yield PostgresSaver(connection)

    def erase_store(self, run: Run) -> None:
        with self.saver(run) as saver:
            saver.delete_thread(run.id)

    def copy_store(self, run: Run, to: Path) -> None:
        to.mkdir(parents=True)
        with _connect(run.server) as connection, connection.cursor() as cursor:
            for table in _TABLES:
                rows = SQL("COPY (SELECT * FROM {} WHERE thread_id = {}) TO STDOUT")
                with cursor.copy(rows.format(Identifier(table), run.id)) as copy:
                    (to / table).write_bytes(b"".join(copy))

    def restore_store(self, run: Run, saved: Path) -> None:
        self.erase_store(run)
        with _connect(run.server) as connection, connection.cursor() as cursor:
            for table in _TABLES:
                with cursor.copy(SQL("COPY {} FROM STDIN").format(Identifier(table))) as copy:
                    copy.write((saved / table).read_bytes())

    def damage_store(self, run: Run, damage: Damage) -> bool:
        with _connect(run.server) as connection:
            newest = connection.execute(
                "SELECT checkpoint_id, checkpoint::text FROM checkpoints WHERE thread_id = %s"
                " ORDER BY checkpoint_id DESC LIMIT 1",
                (run.id,),
            ).fetchone()
            if newest is None:
                return False
            text = damaged_json(newest["checkpoint"], damage, "channel_values")
            connection.execute(
                "UPDATE checkpoints SET checkpoint = %s::jsonb"
                " WHERE thread_id = %s AND checkpoint_id = %s",
                # A jsonb column can hold half a document only as a string.
                (json.dumps(text) if damage == "cut" else text, run.id, newest["checkpoint_id"]),
            )
        return True


def _create_schema(server: Mapping[str, Any], schema: Identifier) -> None:
    with _connect(server) as connection:
        try:
            connection.execute(SQL("CREATE SCHEMA {}").format(schema))
        except (psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction):
            raise AdapterMistake(
                f"The user in {DSN_VARIABLE} may not create a schema. "
                "Fix: grant it CREATE on a database that can be written."
            ) from None


def address(server: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of a connection that sees only our schema."""
    try:
        given: dict[str, Any] = conninfo_to_dict(server["private_dsn"] or os.environ[DSN_VARIABLE])
    except (psycopg.Error, UnicodeError):
        raise AdapterMistake(
            f"{DSN_VARIABLE} is not a connection string. "
            "Fix: write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE."
        ) from None
    given["options"] = f"{given.get('options', '')} -c search_path={server['schema']}"
    given.setdefault("connect_timeout", 10)
    return given


def _connect(server: Mapping[str, Any]) -> psycopg.Connection[DictRow]:
    """A connection as `PostgresSaver.from_conn_string` makes it."""
    given = address(server)
    try:
        return psycopg.Connection.connect(
            autocommit=True, prepare_threshold=0, row_factory=dict_row, **given
        )
    except psycopg.Error as error:
        if server["private_dsn"]:
            raise AdapterMistake(f"The private Postgres cluster is gone: {error}") from None
        raise AdapterMistake(
            f"Cannot connect to {DSN_VARIABLE}: {why_refused(error)}. "
            "Fix: correct the variable, or unset it to use a private cluster."
        ) from None


def why_refused(error: Exception) -> str:
    causes = (cause for phrase, cause in _CAUSES.items() if phrase in str(error))
    return next(causes, "the server was not reached")
