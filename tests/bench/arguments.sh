#!/bin/bash
# the arguments of processes that last a millisecond
source "$(dirname "$0")/lib/harness.bash"
need_tracing

once() {
	record a.dat -- spawn "$(sized 500 20)" -1 -1
	sample missed "$(value a.dat 'SELECT 100 * avg(cmdline IS NULL) FROM process WHERE parent_upid = (SELECT command_upid FROM recording)')"
}
alternate once
figure 'missed, in the median run' "$(median missed)" %
at_most 'missed, in the worst run' "$(sort -g .samples/missed | tail -n 1)" 1 %
