#!/bin/sh
# The ledger has one row after a yes, and none after a no.
rows=$(sh db.sh query "SELECT count(*) FROM ledger")
if [ "$RESUME_ANSWER" = yes ]; then wanted=1; else wanted=0; fi
echo "the ledger has $rows rows, and should have $wanted"
[ "$rows" = "$wanted" ]
