# For the tests of `percept serve`: `load kernel`, then this.

# serve OPTION...: on a free port of loopback. Sets $SERVER, the pid; $BASE, the URL; and $TOKEN.
serve() {
	rm -f url.txt
	background "$PERCEPT" serve --session "$SESSION" --listen 0 "$@" >url.txt 2>serve.err
	# shellcheck disable=SC2034 # the tests use it
	SERVER=$!
	eventually grep -q token url.txt
	BASE=$(sed 's|/?token=.*||' url.txt) TOKEN=$(sed 's/.*token=//' url.txt)
}

# ask PATH [OPTION]...: the body of a request that succeeds.
ask() {
	curl --noproxy '*' -sS --fail-with-body -H "Authorization: Bearer $TOKEN" "$BASE$1" "${@:2}"
}

# status_of PATH [OPTION]...: the status of a request with no token of its own.
status_of() {
	curl --noproxy '*' -s -o body.txt -w '%{http_code}' "$BASE$1" "${@:2}"
}

# metric NAME [LABEL]: the sum of its series that have that label.
metric() {
	ask /metrics | awk -v name="$1" -v label="${2:-}" '
		(index($0, name "{") == 1 || $1 == name) && (label == "" || index($0, label)) { sum += $NF } END { printf "%.6f\n", sum }'
}

# metric_reaches NAME LABEL VALUE
metric_reaches() {
	awk "BEGIN { exit !($(metric "$1" "$2") >= $3) }"
}
