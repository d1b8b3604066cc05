# shellcheck shell=bash disable=SC2016 # the commands are evaluated later

redis() {
	serve redis-server --bind 127.0.0.1 --port "$PORT" --dir "$(mktemp -d -p "$SCRATCH")" --save '' --enable-debug-command local "$@"
}

# Prints the worst latency.
redis_load() {
	client timeout 50 redis-benchmark -h 127.0.0.1 -p "$PORT" --csv "$@" | tail -n 1 | tr -d '"' | cut -d , -f 8
}

redis_say() {
	client redis-cli -h 127.0.0.1 -p "$PORT" "$@"
}

slow_script() {
	redis_say eval 'local function now() local t = redis.call("time") return t[1] + t[2] / 1e6 end
		local stop = now() + 0.2 while now() < stop do end' 0
}

LIGHT='redis_load -t get -c 1 -n 80000'
service redis 'no finding' redis "$LIGHT"
service redis-slow-command 'stall redis*' redis "$LIGHT" slow_script agree_with_client
service redis-sleep 'stall redis*' redis "$LIGHT" 'redis_say debug sleep 0.2' agree_with_client
service redis-stopped 'stall redis*' redis "$LIGHT" stop_for_a_while agree_with_client
service redis-fsync 'io_bound redis*' 'redis --appendonly yes --appendfsync always' 'redis_load -t set -c 4 -n 10000'
service redis-full 'saturated redis*' redis 'redis_load -c 8 -n 30000 eval "for i = 1, 20000 do end" 0'
service redis-hogs 'starved *hog*' 'redis; hogs hog hog-two' 'redis_load -c 8 -n 10000 eval "for i = 1, 20000 do end" 0'
