# shellcheck shell=bash disable=SC2016,SC2034 # the commands' own shell expands them; run.sh reads NEEDS
NEEDS='tree parts small-text'
kernel='process.is_kernel'
BEFORE='python3 $PROGRAMS/tasks.py evict tree' BEFORE_CURED='cat tree/*' NOT_NOISE=$kernel \
	sick cold-cache io_bound 'cksum*' '--fix 1' 'cksum tree/*' 'cksum tree/*'
NOT_NOISE=$kernel sick synced-writes io_bound 'dd*' '--fix 1' 'gzip -c small-text | dd of=copy bs=1k oflag=dsync' \
	'gzip -c small-text | dd of=copy bs=1k'

step='for i in 1 2 3 4; do rm -f done; { gzip -c parts/a[a-c]; touch done; } &'
sick shell-polling sleep_polling 'sleep*' '--fix 1' "$step until [ -e done ]; do sleep 0.4; done; done" "$step wait; done"

count='count() { i=0; while [ $i -lt $1 ]; do i=$(expr $i + 1); done; };'
sick fork-storm fork_storm 'sh*' '--fix 1' "$count count 1000" "$count count 500 & count 500; wait"

phases() {
	echo "ls parts/a* | xargs -P2 -n1 gzip -c; pigz -c -p$1 small-text small-text small-text small-text; sleep 0.3
		dd if=parts/aa of=copy bs=1k oflag=dsync; ls parts/b* | xargs -P2 -n1 gzip -c"
}
NOT_NOISE=$kernel sick five-phases serial 'pigz*' '--fix 1' "$(phases 1)" "$(phases 2)"
