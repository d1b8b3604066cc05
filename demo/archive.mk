# The demo's workload: compress some logs in parallel, and list their checksums. The largest comes
# last, so that the other CPUs run out of work. LOG_LINES sets the size.
LOG_LINES ?= 600000
SMALL := $(foreach day,1 2 3 4 5 6 7 8,day$(day).log.gz)

checksums: $(SMALL) year.log.gz
	sha256sum $^ >$@

%.gz: %
	gzip -9 -f $<

day%.log:
	seq $(LOG_LINES) >$@

year.log: $(SMALL)
	seq $$((8 * $(LOG_LINES))) >$@
