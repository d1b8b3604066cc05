# shellcheck shell=bash disable=SC2016 # the commands are evaluated later

nginx_on() {
	mkdir -p "$SCRATCH/www"
	seq 20000 >"$SCRATCH/www/page"
	cat >"$SCRATCH/nginx.conf" <<-END
		daemon off; worker_processes 1; pid $SCRATCH/nginx.pid; events {}
		http { access_log off; keepalive_requests 10000000; gzip on; gzip_types *;
			server { listen 127.0.0.1:$PORT; root $SCRATCH/www; } }
	END
	serve nginx -e stderr -c "$SCRATCH/nginx.conf"
}

# web_load PATH CONNECTIONS PAUSE_MS [OPTION]...: prints the worst latency.
web_load() {
	echo "function delay() return $3 end function done(s, latency) print(latency.max / 1000) end" >"$SCRATCH/load.lua"
	client wrk -t 1 -c "$2" -d "${LENGTH:-4s}" -s "$SCRATCH/load.lua" "${@:4}" "http://127.0.0.1:$PORT/$1" | tail -n 1
}

ask() {
	client curl -sf --noproxy '*' "http://127.0.0.1:$PORT/$1"
}

# A JIT compiler is at work for the first seconds.
warm_up() {
	LENGTH=3s web_load "$1" 4 0 >/dev/null
}

jvm() {
	[ -e "$SCRATCH/Server.class" ] || javac -d "$SCRATCH" "$HERE/programs/Server.java"
	serve java -cp "$SCRATCH" -Xlog:gc::timenanos "$@" Server "$PORT"
}

node_server() {
	serve node "$HERE/programs/server.js" "$PORT" "$SCRATCH/journal"
}

GZIPPED='web_load page 8 0 -H "Accept-Encoding: gzip"'
service nginx 'no finding' nginx_on 'web_load page 4 2'
service nginx-stopped 'stall nginx*' nginx_on 'web_load page 4 2' stop_for_a_while agree_with_client
service nginx-full 'saturated nginx*' nginx_on "$GZIPPED"
service nginx-quota 'throttled nginx*' 'nginx_on; quota 30' "$GZIPPED"

service jvm 'no finding' 'jvm; warm_up small' 'web_load small 4 5'
service jvm-collector 'pause VM Thread*' 'jvm -Xmx160m -XX:+UseSerialGC; warm_up garbage' 'web_load garbage 4 5' : agree_with_jvm
service jvm-g1 'pause VM Thread*' 'jvm -Xmx160m -XX:+UseG1GC -XX:ParallelGCThreads=2; warm_up garbage' 'web_load garbage 4 5' : agree_with_jvm
service jvm-lock 'stall *' 'jvm; warm_up small' 'web_load small 4 5' 'ask reload' agree_with_client

service node 'no finding' 'node_server; warm_up small' 'web_load small 4 2'
service node-pool 'saturated node*' 'SERVER_CPUS=$TWO_CPUS UV_THREADPOOL_SIZE=1 node_server' 'web_load key 8 0'
service node-fsync 'stall node*' 'node_server; warm_up small' 'web_load small 4 2' 'ask sync' agree_with_client
