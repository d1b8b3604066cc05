#!/bin/bash
# reading ftrace text
source "$(dirname "$0")/lib/harness.bash"
need_tracing
record a.dat -- "${PIPE[@]}" "$(sized 300000 3000)"
trace-cmd report -N -i a.dat >a.txt
read_text() { measure text percept sql --no-cache a.txt 'SELECT count(*) FROM thread'; }
alternate read_text
at_least 'through the model, into a database' "$(calc "$(bytes a.txt) / 1e6 / $(median text.s)")" 100 MB/s
