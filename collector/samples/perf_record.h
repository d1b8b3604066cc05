/* The records in a perf ring, as collector/samples/perf_events.c asks for them. */
#pragma once

#include <linux/perf_event.h>

#include "collector/probes/map_watch.h"
#include "common/base/array.h"
#include "common/symbols/registers.h"

#define PERF_SAMPLE_FIELDS                                                                     \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | \
	 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
/* Every other record ends with these. */
#define PERF_TRAILER_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

struct perf_record {
	uint32_t type;
	uint16_t misc;
	bool is_blocked; /* a sample that was taken as the thread blocked */
	int32_t pid, tid;
	int64_t ts;
	uint64_t event_id; /* of a sample */
	struct slice body; /* the rest */
};

typedef ARRAY(struct perf_record) perf_record_list;

struct user_state {
	struct registers registers;
	struct slice stack;
	struct slice kernel_stack; /* 64-bit addresses, innermost first */
};

/* The user registers that a sample holds, or 0 on a kind of CPU that percept cannot unwind. */
uint64_t perf_register_mask(void);

/* `bytes` is a whole record. Its time is 0 if it has none. */
struct perf_record perf_record_parse(struct slice bytes);
/* False for a sample of a kernel thread. A 32-bit program gives only its program counter. */
bool perf_record_user_state(const struct perf_record *record, struct user_state *out);
/* Of PERF_RECORD_MMAP2. The path is borrowed from the record. */
struct code_map perf_record_map(const struct perf_record *record);

/* Of PERF_RECORD_FORK and PERF_RECORD_EXIT. */
struct task_ids {
	int32_t pid, parent_pid, tid;
};

struct task_ids perf_record_task(const struct perf_record *record);
/* How many records a PERF_RECORD_LOST stands for. */
int64_t perf_record_lost(const struct perf_record *record);
