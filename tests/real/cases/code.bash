# shellcheck shell=bash disable=SC2016,SC2034 # the commands' own shell expands them; run.sh reads NEEDS
# programs/code/shop.c says what each kind of program does. An object of - is none.
kernel='process.is_kernel'
journal='*/orders.wal'

NEEDS='shop-c'
coded code-c-path './shop-c path' serial render - render checksum
coded code-c-locks './shop-c locks' lock_contention update_table table_lock rebalance append_log
coded code-c-heap '>>heap-locks ./shop-c heap' lock_contention update_table file:heap-locks rebalance
NOT_NOISE=$kernel coded code-c-sync './shop-c sync' io_bound commit_record "$journal" commit_record
coded code-c-openmp 'OMP_WAIT_POLICY=active ./shop-c openmp' straggler relax_rows - relax_rows
coded code-c-barrier './shop-c barrier' straggler refine_mesh - refine_mesh

NEEDS='shop-cpp'
coded code-cpp-path './shop-cpp path' serial '*shop::Report::render*' - render
coded code-cpp-locks './shop-cpp locks' lock_contention 'shop::update_table*' shop::table_lock rebalance
NOT_NOISE=$kernel coded code-cpp-sync './shop-cpp sync' io_bound 'shop::Journal::commit_record*' "$journal" commit_record

NEEDS='shop-rust'
coded code-rust-path './shop-rust path' serial shop::render - render
coded code-rust-locks './shop-rust locks' lock_contention shop::update_table 'shop::TABLE?(+*)' rebalance
NOT_NOISE=$kernel coded code-rust-sync './shop-rust sync' io_bound shop::commit_record "$journal" commit_record

# A goroutine that waits for a mutex blocks no thread. What can be seen is the holder, running alone.
NEEDS='shop-go'
alone='@(serial|straggler|lock_contention)'
coded code-go-path './shop-go path' "$alone" main.render - render
coded code-go-locks './shop-go locks' "$alone" 'main.@(rebalance|updateTable)' '@(-|main.tableLock*)' rebalance
NOT_NOISE=$kernel coded code-go-sync './shop-go sync' io_bound main.commitRecord "$journal" commitRecord

# Atomics.wait sleeps on a futex of the waiter's own, so the lock has no name.
NEEDS=''
shop='node --perf-basic-prof --no-logfile-per-isolate --logfile=/dev/null --interpreted-frames-native-stack $PROGRAMS/code/shop.js'
coded code-node-path "$shop path" serial '*render*' - render
coded code-node-locks "$shop locks" lock_contention '*updateTable*' '*' rebalance
NOT_NOISE=$kernel coded code-node-sync "$shop sync" io_bound '*commitRecord*' "$journal" commitRecord
