# shellcheck shell=bash disable=SC2034 # run.sh reads NEEDS
NEEDS='text small-text parts tree'
sick xz-T1 serial 'xz*' '--fix 1' 'xz -c -3 -T1 --block-size=256K small-text' 'xz -c -3 -T2 --block-size=256K small-text'
healthy xz-T2 'xz -c -3 -T2 --block-size=256K small-text'
sick zstd-T1 '@(serial|pipeline_bottleneck)' 'zstd*' '--fix 1' 'zstd -c -7 -T1 -B1M text' 'zstd -c -7 -T2 -B1M text'
healthy zstd-T4 'cat text text | zstd -5 -T4 -B1M'
sick pigz-p1 serial 'pigz*' '--fix 1' 'pigz -c -p1 text' 'pigz -c -p2 text'
healthy pigz-p2 'pigz -c -p2 text'
sick sort serial 'sort*' '--fix 1' 'sort --parallel=1 -S 1G -f text' 'sort --parallel=2 -S 1G -f text'
sick tar-gzip pipeline_bottleneck 'gzip*' '--fix 1' 'tar c tree | gzip' 'tar c tree | pigz -p2'

NEEDS=repository
pack='git -C repository pack-objects --all --stdout --no-reuse-delta -q --window=30'
sick git-pack serial 'git*' '--fix 1' "$pack --threads=1" "$pack --threads=2"

NEEDS='parts tree'
sick xargs-P1 job_limit 'xargs*' '--jobs 2' 'ls parts/* | xargs -n1 gzip -c' 'ls parts/* | xargs -P2 -n1 gzip -c'
healthy xargs-P2 'ls parts/* | xargs -P2 -n1 gzip -c'
sick xargs-flock lock_contention 'flock*' '--fix 1' 'ls parts/* | xargs -P2 -n1 flock lock gzip -c' \
	'ls parts/* | xargs -P2 -n1 flock -s lock gzip -c'
script='ls parts/* | xargs -P2 -n1 sh -c'
sick script-flock lock_contention 'sh*' '--fix 1' "$script 'exec 9>lock; flock 9; gzip -c \$0; true'" \
	"$script 'exec 9>lock; gzip -c \$0; flock 9; true'"
sick parallel-j1 job_limit '*parallel*' '--jobs 2' 'parallel -j1 -n2 "gzip -c {} >/dev/null" ::: parts/*' \
	'parallel -j2 -n2 "gzip -c {} >/dev/null" ::: parts/*'
