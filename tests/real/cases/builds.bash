# shellcheck shell=bash disable=SC2016,SC2034 # the commands' own shell expands them; run.sh reads NEEDS
NEEDS=project
sick make-j1 job_limit 'make*' '--jobs 2' 'make -sB -C project' 'make -sB -C project -j2'
sick make-sub job_limit 'make -sB all' '--fix 1' 'make -sB -C project -j2 lost' 'make -sB -C project -j2 shared'
sick make-long-job '@(serial|straggler)' '*big.c' '--fix 1' 'make -sB -C project -j2 late' 'make -sB -C project -j2 split'
sick make-plugins job_limit 'make*' '--jobs 2' 'make -sB -C project plugins' 'make -sB -C project -j2 plugins'
sick make-pinned pinned '*' '--fix 1' "taskset -c $ONE_CPU make -sB -C project -j2" 'make -sB -C project -j2'
healthy make-j2 'make -sB -C project -j2'

BEFORE='rm -f project/*.o' sick ninja-j1 job_limit 'ninja*' '--jobs 2' 'ninja -C project -j1' 'ninja -C project -j2'
BEFORE='rm -f project/*.o' healthy ninja-j4 'ninja -C project -j4'

# Its server is started beforehand, so the compilers are not the command's children, and their
# arguments are not read.
cache="SCCACHE_SERVER_PORT=$((20000 + $$ % 10000)) SCCACHE_DIR=$SCRATCH/sccache SCCACHE_RECACHE=1"
# A server that has been told to stop keeps its port for a moment.
BEFORE="$cache taskset -c $TWO_CPUS sccache --start-server" AFTER="$cache sccache --stop-server && sleep 0.3" \
	NOT_NOISE="program IN ('sccache', 'gcc', 'cc1', 'as')" \
	sick sccache job_limit 'make*' '--jobs 4' \
	"$cache make -sB -C project CC='sccache gcc'" "$cache make -sB -C project CC='sccache gcc' -j4"

NEEDS=crates
cargo='cd crates && cargo build -q --offline --release'
BEFORE='rm -rf crates/target' sick cargo-j1 job_limit 'cargo*' '--jobs 2' "$cargo -j1" "$cargo -j2"

NEEDS=configure
sick configure serial '*configure*' '' 'cd configure/a && ../configure; cd ../b && ../configure' \
	'(cd configure/a && ../configure) & cd configure/b && ../configure; wait'

NEEDS=''
own="make -sB -C $ROOT BUILD=$SCRATCH/build $(cd "$ROOT" && printf '%s\n' common/base/*.c | sed "s|^|$SCRATCH/build/|; s/\.c$/.o/" | xargs)"
sick percept-j1 job_limit 'make*' '--jobs 2' "$own -j1" "$own -j2"
