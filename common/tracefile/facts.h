/*
 * Facts about a recording as a whole, as key and value text. The collector writes them as notes,
 * ingest adds what a foreign file tells, and all end in the table recording_fact. Of two facts
 * with one key the later holds.
 */
#pragma once

#define FACT_HOSTNAME "hostname"
#define FACT_KERNEL "kernel"		  /* the release, as uname -r */
#define FACT_ARCH "arch"		  /* as uname -m */
#define FACT_CLOCK "clock"		  /* the trace clock's name */
#define FACT_UNIX_OFFSET "unix_offset_ns" /* added to a ts, gives Unix time */
#define FACT_FORMAT "format"		  /* what kind of file this was, for people */
#define FACT_RECORDER "recorder"	  /* "percept VERSION": only in our own recordings */
#define FACT_ONLINE_CPUS "online_cpus"	  /* a CPU list, at the start */
#define FACT_AFFINITY "affinity"	  /* a CPU list: where the scope may run */
#define FACT_COMMAND "command"		  /* run's command, quoted as for a shell */
#define FACT_CWD "cwd"			  /* the folder that it was run in */
#define FACT_PROFILE "profile"		  /* the words of --profile in force, with commas */
#define FACT_STOP_REASON "stop_reason"
#define FACT_UNFINISHED "unfinished"   /* present when the file has no proper end */
#define FACT_DAMAGED "damaged"	       /* present when parts of the file could not be read */
#define FACT_LOST_EVENTS "lost_events" /* the kernel's total over all CPUs */
#define FACT_CGROUP "cgroup"	       /* the scope's cgroup */
#define FACT_CPU_QUOTA "cpu_quota_ns"  /* CPU time allowed in each period; absent: no quota */
#define FACT_CPU_PERIOD "cpu_period_ns"
#define FACT_QUOTA_CGROUP "quota_cgroup" /* the path of the cgroup that has that quota */
#define FACT_SAMPLE_HZ \
	"sample_hz" /* of a running thread's stack, at first; absent: no code was recorded */
#define FACT_USER_SAMPLES_ONLY "user_samples_only" /* no sample was taken in kernel mode */

#define FACT_ALLOC_MIN "alloc_min_bytes" /* absent: allocations were not traced */

/* A load adds these two. */
#define FACT_ALLOC_STOPPED "alloc_stopped_ts" /* when a guard ended the tracing of allocations */
#define FACT_ALLOC_MISSING "alloc_missing"    /* what they lack: see docs/allocations.md */

/*
 * These steer the model, so they come before any event that has a CPU.
 * FACT_AWAIT_START: the recording begins at its start marker, not at its first event.
 * FACT_SCOPED: the scope is what EVENT_SCOPE names, not the whole machine.
 * FACT_NO_WAKERS: wake-ups were not recorded. A wait then lasts until the thread has a CPU again.
 * FACT_SCOPE_ONLY: that too, and only the scope's own switches were. Tid 0 is then idle or any
 * other task.
 */
#define FACT_AWAIT_START "await_start"
#define FACT_SCOPED "scoped"
#define FACT_NO_WAKERS "no_wakers"
#define FACT_SCOPE_ONLY "scope_only"

/* "1" if the command was asked to end, by Ctrl-C or a signal to percept. It may then exit with 0.
 */
#define FACT_INTERRUPTED "interrupted"
