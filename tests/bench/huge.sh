#!/bin/bash
# a generated trace of 256 CPUs, 100,000 threads and 50 million switches
source "$(dirname "$0")/lib/harness.bash"
flood 256 100000 "$(sized 50000000 200000)" >a.dat
measure load percept load a.dat -o a.db
figure 'load' "$(median load.s)" s
at_most 'its peak memory' "$(median load.mb)" 512 MB
measure processes percept processes a.db
figure 'processes, with 100,000 of them' "$(median processes.s)" s
