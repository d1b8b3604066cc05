# shellcheck shell=bash disable=SC2016,SC2034 # the commands' own shell expands them; run.sh reads NEEDS
NEEDS=parts
rake='rake -s -B -f $PROGRAMS/assets.rake'
sick rake-one-task serial 'gzip*' '--fix 1' "$rake" "$rake -m -j2"
sick ruby-threads lock_contention '*words.rb*' '--fix 1' 'ruby $PROGRAMS/words.rb threads parts/a[a-l]' \
	'ruby $PROGRAMS/words.rb processes parts/a[a-l]'

NEEDS=project
sick make-notparallel serial '*cc project/unit*' '--fix 1' 'make -sB -C project -j2 --eval=.NOTPARALLEL: few' \
	'make -sB -C project -j2 few'

NEEDS=small-text
BEFORE='rm -f mirror' sick rsync-bwlimit sleep_polling 'rsync*' '--fix 1' \
	'rsync -z --zc=zlib --zl=1 --bwlimit=2m small-text mirror' 'rsync -z --zc=zlib --zl=1 small-text mirror'

NEEDS=text.bz2
sick bzcat-count pipeline_bottleneck 'bzip2*' '--fix 1' 'bzip2 -dc text.bz2 | grep -c the' 'lbzip2 -dc -n2 text.bz2 | grep -c the'

# The second loader waits for the first one's transaction, in SQLite's busy handler.
NEEDS=''
load='sqlite3 -cmd ".timeout 20000" -cmd ".read $PROGRAMS/load.sql"'
BEFORE='rm -f first.db* second.db*' NOT_NOISE=process.is_kernel \
	sick sqlite-writers '@(lock_contention|sleep_polling)' 'sqlite3*' '--fix 1' \
	"$load first.db & $load first.db; wait" "$load first.db & $load second.db; wait"

NEEDS=tree
add='git --git-dir=import.git --work-tree=tree -c core.fsync'
BEFORE='rm -rf import.git && git init -q --bare import.git && sync -f .' NOT_NOISE=process.is_kernel \
	sick git-add-fsync io_bound 'git*' '--fix 1' "$add=loose-object add 'a[a-m]*'" "$add=none add 'a[a-m]*'"

NEEDS='shards small-text'
count='gawk -f $PROGRAMS/count.awk'
sick skewed-shards straggler 'gawk*' '--fix 1' "for shard in shards/key-*; do $count \$shard \$shard & done; wait" \
	"for shard in shards/even-*; do $count \$shard \$shard & done; wait"
# split waits for each filter in turn, so with less input their last steps are a true finding.
NEEDS=text
healthy split-filter "cat text | split -n r/4 --filter='$count'"

NEEDS='small-text parts'
healthy lbzip2 'cat small-text small-text | lbzip2 -2 -n2'
BEFORE='rm -f image.squashfs' NOT_NOISE=process.is_kernel \
	healthy mksquashfs 'mksquashfs parts image.squashfs -quiet -no-progress -processors 2'
