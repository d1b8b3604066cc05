# shellcheck shell=bash disable=SC2016 # the commands are evaluated later
# The HTTP load is that of web.bash, which is read first.

memcached_on() {
	serve memcached -u nobody -l 127.0.0.1 -p "$PORT" -U 0 -t 4
}

gunicorn_on() {
	PYTHONDONTWRITEBYTECODE=1 serve gunicorn -b "127.0.0.1:$PORT" -w 2 --pythonpath "$HERE/programs" orders
	LENGTH=1s web_load order 2 0 >/dev/null
}

ledger_on() {
	[ -e "$SCRATCH/ledger" ] || GOCACHE=$SCRATCH/go-cache go build -o "$SCRATCH/ledger" "$HERE/programs/ledger.go"
	SERVER_CPUS=$TWO_CPUS serve "$SCRATCH/ledger" "$PORT"
}

# Its access log goes through a pipe, in lines so long that a few of them fill it. It signals its
# process group as it ends, so it gets one of its own.
apache_on() {
	local root=$SCRATCH/apache modules=/usr/lib/apache2/modules
	mkdir -p "$root"
	seq 200 >"$root/page"
	cat >"$root/conf" <<-END
		LoadModule mpm_event_module $modules/mod_mpm_event.so
		LoadModule authz_core_module $modules/mod_authz_core.so
		ServerName localhost
		Listen 127.0.0.1:$PORT
		User nobody
		Group nogroup
		PidFile $root/pid
		ErrorLog $root/errors
		DocumentRoot $root
		StartServers 1
		ServerLimit 1
		MaxRequestWorkers 25
		MaxKeepAliveRequests 0
		CustomLog "|/bin/sh -c 'echo \$\$ >$root/logger; exec cat >/dev/null'" "%h %r %>s $(printf '%02000d' 0)"
	END
	serve setsid apache2 -d "$root" -f conf -DFOREGROUND
	LENGTH=1s web_load page 4 2 >/dev/null
}

stop_logger() {
	local logger
	logger=$(<"$SCRATCH/apache/logger")
	kill -STOP "$logger" && sleep 0.3 && kill -CONT "$logger"
}

service memcached 'no finding' memcached_on 'client python3 "$HERE/programs/cache_load.py" "$PORT"'
service gunicorn-workers 'saturated *gunicorn*' gunicorn_on 'web_load order 16 0'
service go-mutex 'lock_contention ledger*' ledger_on 'web_load entry 16 0'
service go-maxprocs 'saturated ledger*' 'GOMAXPROCS=1 ledger_on' 'web_load entry 16 0'
service go 'no finding' ledger_on 'web_load entry 2 20'
service apache-log-pipe 'stall cat*' apache_on 'web_load page 4 2' stop_logger agree_with_client
