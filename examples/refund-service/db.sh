#!/bin/sh
# A PostgreSQL server for one run, on RESUME_STORE_PORT: sh db.sh start | stop | query SQL
set -eu

# Debian keeps the server's programs off the PATH.
for bin in /usr/lib/postgresql/*/bin; do PATH="$bin:$PATH"; done
data="${TMPDIR:-/tmp}/refund-service-$RESUME_RUN_ID"

# PostgreSQL refuses to run as root.
as_owner() {
    if [ "$(id -u)" = 0 ]; then set -- setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"; fi
    (cd / && "$@")
}

query() {
    psql -XAtq -v ON_ERROR_STOP=1 -h 127.0.0.1 -p "$RESUME_STORE_PORT" -U postgres -d postgres "$@"
}

case "$1" in
start)
    as_owner initdb "$data" --username=postgres --auth=trust --no-sync --wal-segsize=1 \
        --locale=C --encoding=UTF8
    # Only its clients get killed, so it needs no fsync (-F).
    as_owner pg_ctl start -D "$data" -o "-h 127.0.0.1 -p $RESUME_STORE_PORT -k '' -F"
    query -v charge="${REFUND_CHARGE:-ch_1042}" -f schema.sql
    ;;
stop)
    trap 'rm -rf "$data"' EXIT
    as_owner pg_ctl stop -D "$data" -m immediate
    ;;
query)
    query -c "$2"
    ;;
esac
