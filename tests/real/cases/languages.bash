# shellcheck shell=bash disable=SC2016,SC2034 # the commands' own shell expands them; run.sh reads NEEDS
NEEDS=openmp
two='OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive'
sick openmp-static straggler '*openmp*' '--fix 1' './openmp static' './openmp dynamic'
sick openmp-critical lock_contention '*openmp*' '--fix 1' "$two ./openmp critical" "$two ./openmp private"
healthy openmp-dynamic "$two ./openmp dynamic"

# A healthy run is long enough for its interpreter's start, which is serial, not to matter.
NEEDS=parts
tasks='python3 $PROGRAMS/tasks.py'
sick python-threads lock_contention '*tasks.py*' '--fix 1' "$tasks threads" "$tasks processes 1 175 175"
sick python-chunks straggler '*tasks.py*' '--fix 1' "$tasks processes 40 50 300" "$tasks processes 1 50 300"
healthy python-processes "$tasks processes 1 700 700"
sick python-subprocess serial 'gzip*' '--speedup gzip=4' "$tasks children 4" "$tasks children 1"
sick python-asyncio sleep_polling '*tasks.py*' '--fix 1' "$tasks coroutines polled" "$tasks coroutines awaited"

NEEDS=Streams.class
sick java-sequential serial '*java*' '--fix 1' 'java Streams sequential' 'java Streams parallel'
# With fewer rounds, the JVM's start is a true finding.
healthy java-parallel 'java -Djava.util.concurrent.ForkJoinPool.common.parallelism=2 Streams parallel 40'

NEEDS=hashes
sick go-one-worker '@(serial|pipeline_bottleneck)' '*hashes*' '--fix 1' './hashes 1' './hashes 2'
healthy go-workers 'GOMAXPROCS=2 ./hashes 4'

NEEDS=''
sick node-sync serial '*node*' '--fix 1' 'node $PROGRAMS/keys.js sync' 'node $PROGRAMS/keys.js async'
healthy node-async 'node $PROGRAMS/keys.js async 320'
