# shellcheck shell=bash
# A PostgreSQL server of the benchmark's own, on loopback. Source it after the harness.
POSTGRES=$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -n 1)
[ -x "$POSTGRES/pgbench" ] || skip "Debian's postgresql is not installed"
# A server will not run as root.
AS_OWNER=()
[ "$(id -u)" != 0 ] || AS_OWNER=(setpriv --reuid 65534 --regid 65534 --clear-groups)
chmod 711 "$WORK"
mkdir -m 777 servers
PGPASSWORD=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
export PGHOST=127.0.0.1 PGUSER=bench PGDATABASE=postgres PGPASSWORD

# postgres_start NAME: sets $server, and this shell's PGPORT.
postgres_start() {
	export PGPORT=$((20000 + BASHPID % 10000))
	"${AS_OWNER[@]}" "$POSTGRES/postgres" -D "servers/$1" -h "$PGHOST" -k '' -c autovacuum=off >>"$1.log" 2>&1 3>&- &
	server=$!
	until "$POSTGRES/pg_isready" -q; do
		kill -0 "$server"
		sleep 0.05
	done
}

postgres_stop() {
	kill -INT "$server" && wait "$server"
}

# postgres_create NAME: a database with pgbench's tables, in servers/NAME.
postgres_create() {
	echo "$PGPASSWORD" | (umask 077 && "${AS_OWNER[@]}" tee servers/password >/dev/null)
	measure initdb "${AS_OWNER[@]}" "$POSTGRES/initdb" -N -A md5 -U "$PGUSER" --pwfile servers/password "servers/$1"
	(
		trap postgres_stop EXIT
		postgres_start "$1" && "$POSTGRES/pgbench" -q -i -s "$(sized 8 1)"
	) 2>fill.log || { tail fill.log >&2 && false; }
}
