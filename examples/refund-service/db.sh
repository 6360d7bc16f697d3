#!/bin/sh
# sh db.sh up | down            a throwaway PostgreSQL server, for all the runs of a sweep
# sh db.sh create | drop        a database on it, for one run
# sh db.sh query SQL
set -eu

# Debian keeps the server's programs off the PATH.
for bin in /usr/lib/postgresql/*/bin; do PATH="$bin:$PATH"; done
port="${RESUME_STORE_PORT:-15432}"
data="${TMPDIR:-/tmp}/refund-service-$port"

# PostgreSQL refuses to run as root.
as_owner() {
    if [ "$(id -u)" = 0 ]; then set -- setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"; fi
    (cd / && "$@")
}

query() {
    psql -XAtq -v ON_ERROR_STOP=1 -h 127.0.0.1 -p "$port" -U postgres "$@"
}

case "$1" in
up)
    as_owner initdb "$data" --username=postgres --auth=trust --no-sync --locale=C --encoding=UTF8 >/dev/null
    # Only its clients get killed, so it needs no fsync (-F).
    as_owner pg_ctl start -s -D "$data" -l "$data/log" -o "-h 127.0.0.1 -p $port -k '' -F"
    query -d template1 -v charge="${REFUND_CHARGE:-ch_1042}" -f schema.sql
    ;;
down)
    trap 'rm -rf "$data"' EXIT
    as_owner pg_ctl stop -s -D "$data" -m immediate
    ;;
create)
    query -d postgres -c "CREATE DATABASE $RESUME_RUN_ID"
    ;;
drop)
    query -d postgres -c "DROP DATABASE $RESUME_RUN_ID WITH (FORCE)"
    ;;
query)
    query -d "$RESUME_RUN_ID" -c "$2"
    ;;
esac
