"""A program that books a row in any SQL database."""

from contextlib import closing

from sweep.programs import codes

from resume_conformance.harness.sweep.summary import exit_status


def ledger(connect, together):
    """Adds a row and marks that as done, in one transaction or in two."""

    def program(run):
        with closing(connect(run)) as db:
            if not db.execute(f"SELECT 1 FROM done WHERE run = '{run.id}'").fetchall():
                db.execute(f"INSERT INTO ledger VALUES ('{run.id}')")
                together or db.commit()
                db.execute(f"INSERT INTO done VALUES ('{run.id}')")
                db.commit()

    def setup(run):
        with closing(connect(run)) as db:
            for table in ("ledger", "done"):
                db.execute(f"CREATE TABLE IF NOT EXISTS {table} (run TEXT)")
            db.commit()

    def verify(run):
        with closing(connect(run)) as db:
            return len(db.execute(f"SELECT 1 FROM ledger WHERE run = '{run.id}'").fetchall()) == 1

    return {"start": program, "setup": setup, "verify": verify, "thorough": True}


def assert_one_point_for_each_commit(results, together, words):
    assert len(results.trials) == (2 if together else 4)
    assert words in results.trials[0].summary
    between = dict.fromkeys(["write-1/after", "write-2/before"], ["verify-failed"])  # noqa: RUF024
    assert codes(results) == ({} if together else between)
    assert exit_status(results) == (0 if together else 1)
