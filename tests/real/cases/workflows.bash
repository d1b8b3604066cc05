# shellcheck shell=bash disable=SC2016,SC2034 # the commands' own shell expands them; run.sh reads NEEDS
NEEDS=library/build
BEFORE='find library/build -name "*.o" -delete' \
	sick cmake-build job_limit '*make*' '--jobs 2' 'cmake --build library/build' 'cmake --build library/build -j2'

NEEDS=lto/objects
link='cd lto && gcc -O2 -shared -fPIC -flto-partition=1to1 -o libwhole.so *.o'
sick lto-link serial '*libwhole.so*' '--fix 1' "$link -flto=1" "$link -flto=2"

NEEDS=modules
healthy go-build 'cd modules && GOCACHE=$PWD/../go-cache go build -a -p 3 ./...'

NEEDS=tree
files='find tree -name "[ab]*"'
sick find-exec fork_storm 'find*' '--fix 1' "$files -exec sha256sum {} ';'" "$files | xargs -P2 -n1 sha256sum"

NEEDS=logs
rotate='bash $PROGRAMS/rotate.sh'
sick bash-batches straggler 'bzip2*' '--fix 1' "$rotate batches 2 logs/*" "$rotate slots 2 logs/*"
healthy bash-wait-n "$rotate slots 3 logs/* logs/*"

NEEDS=parts
sick perl-flock lock_contention '*index.pl*' '--fix 1' 'perl $PROGRAMS/index.pl wide parts/*' \
	'perl $PROGRAMS/index.pl narrow parts/*'

NEEDS=events
errors() {
	echo "zcat $* | jq -r 'select(.status >= 500) | .path'"
}
sick jq-pipeline pipeline_bottleneck 'jq*' '--fix 1' "$(errors events/1.gz events/2.gz) | sort | uniq -c" \
	"{ $(errors events/1.gz) & $(errors events/2.gz); wait; } | sort | uniq -c"

NEEDS=inserts
BEFORE='rm -f rows.db*' NOT_NOISE=process.is_kernel \
	sick sqlite-autocommit io_bound 'sqlite3*' '--fix 1' 'sqlite3 rows.db <inserts' \
	'sqlite3 -cmd "PRAGMA synchronous = OFF" rows.db <inserts'

# The server is started beforehand, so it is not the command's child, and its arguments are not read.
NEEDS=''
api='python3 $PROGRAMS/api.py'
fetch='curl -sf --noproxy "*" "http://127.0.0.1:$(cat port)/page/[1-40]"'
BEFORE="$api 35 port" BEFORE_CURED="$api 0 port" AFTER='curl -sf --noproxy "*" "http://127.0.0.1:$(cat port)/quit"' \
	NOT_NOISE="program LIKE 'python3%'" \
	sick slow-api external_wait 'python3' '--fix 1' "$fetch | gzip" "$fetch | gzip"
