# shellcheck shell=bash disable=SC2016 # the commands are evaluated later

POSTGRES=$(dirname "$(find /usr/lib/postgresql -name initdb | sort | tail -n 1)")
AS_NOBODY=(setpriv --reuid nobody --regid nogroup --clear-groups)

postgres_on() {
	local data=$SCRATCH/postgres/data is_new=''
	if [ ! -e "$data" ]; then
		install -d -o nobody "$SCRATCH/postgres"
		(cd / && "${AS_NOBODY[@]}" "$POSTGRES/initdb" -N -A trust -U score "$data" >/dev/null)
		is_new=1
	fi
	export PGHOST=127.0.0.1 PGPORT=$PORT PGUSER=score PGDATABASE=postgres
	serve "${AS_NOBODY[@]}" "$POSTGRES/postgres" -D "$data" -h 127.0.0.1 -p "$PORT" -k '' -c autovacuum=off
	until "$POSTGRES/pg_isready" -q; do sleep 0.1; done
	[ -z "$is_new" ] || { "$POSTGRES/pgbench" -i -q -s 2 2>/dev/null && "$POSTGRES/psql" -qc checkpoint; }
}

# Prints the worst latency, without the time by which a transaction started late.
postgres_load() {
	rm -f "$SCRATCH"/pgbench.*
	client "$POSTGRES/pgbench" -n -T 4 -l --log-prefix "$SCRATCH/pgbench" "$@" >/dev/null 2>&1
	awk '$3 - $7 > most { most = $3 - $7 } END { print most / 1000 }' "$SCRATCH"/pgbench.*
}

lock_table() {
	client "$POSTGRES/psql" -qc 'begin; lock pgbench_accounts; select pg_sleep(0.2); commit'
}

READS='postgres_load -S -c 4 -R 1000'
service postgres 'no finding' postgres_on "$READS"
service postgres-lock 'stall postgres*' postgres_on "$READS" lock_table agree_with_client
service postgres-commits 'io_bound postgres*' postgres_on 'echo "insert into pgbench_history values (1)" | postgres_load -c 1 -f -'
service postgres-full 'saturated postgres*' postgres_on 'echo "select count(*) from generate_series(1, 30000)" | postgres_load -c 4 -f -'
