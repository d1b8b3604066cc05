#include "collector/samples/perf_record.h"

#include <sys/sysmacros.h>

#include "common/base/cursor.h"
#include "common/tracefile/layout.h"

#define TRAILER_BYTES 16

#if defined(__x86_64__)
/* ax to ip, and r8 to r15, in the order of <asm/perf_regs.h>. */
#define REGISTER_MASK 0xff01ffULL
static const uint8_t dwarf_numbers[] = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15 };
#define DWARF_NUMBER(index) dwarf_numbers[index]
#elif defined(__aarch64__)
#define REGISTER_MASK ((1ULL << REGISTER_COUNT) - 1)
#define DWARF_NUMBER(index) (index)
#else
#define REGISTER_MASK 0
#define DWARF_NUMBER(index) (index)
#endif

uint64_t perf_register_mask(void)
{
	return REGISTER_MASK;
}

static void read_task_and_time(struct cursor *in, struct perf_record *record)
{
	record->pid = (int32_t)cursor_u32(in);
	record->tid = (int32_t)cursor_u32(in);
	record->ts = (int64_t)cursor_u64(in);
}

struct perf_record perf_record_parse(struct slice bytes)
{
	struct cursor in = cursor_of(bytes, HOST_IS_BIG_ENDIAN);
	struct perf_record record = { .type = cursor_u32(&in) };

	record.misc = cursor_u16(&in);
	cursor_u16(&in); /* the size */
	switch (record.type) {
	case PERF_RECORD_SAMPLE:
		record.event_id = cursor_u64(&in);
		read_task_and_time(&in, &record);
		record.body = cursor_rest(&in);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record.body = cursor_bytes(&in, in.left - TRAILER_BYTES);
		read_task_and_time(&in, &record);
		break;
	default:
		record.body = cursor_rest(&in);
		break;
	}
	return record;
}

bool perf_record_user_state(const struct perf_record *record, struct user_state *out)
{
	struct cursor in = cursor_of(record->body, HOST_IS_BIG_ENDIAN);

	*out = (struct user_state){ .kernel_stack =
					    cursor_bytes(&in, cursor_u64(&in) * sizeof(uint64_t)) };

	uint64_t abi = cursor_u64(&in);

	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		return false;
	for (unsigned i = 0; i < REGISTER_COUNT; i++)
		registers_set(&out->registers, DWARF_NUMBER(i), cursor_u64(&in));
	if (abi != PERF_SAMPLE_REGS_ABI_64) {
		out->registers.known = 1ULL << REGISTER_PC;
		return !in.overrun;
	}
	out->stack = cursor_bytes(&in, cursor_u64(&in));

	uint64_t copied = out->stack.size ? cursor_u64(&in) : 0;

	out->stack.size = MIN(out->stack.size, copied);
	/* Workers of io_uring are threads of the process, but have no user code. */
	return !in.overrun && out->registers.values[REGISTER_PC];
}

struct code_map perf_record_map(const struct perf_record *record)
{
	struct cursor in = cursor_of(record->body, HOST_IS_BIG_ENDIAN);
	struct code_map map;

	cursor_u64(&in); /* the pid and the tid */
	map.start = cursor_u64(&in);
	map.length = cursor_u64(&in);
	map.offset = cursor_u64(&in);

	uint32_t major = cursor_u32(&in), minor = cursor_u32(&in);

	map.device = makedev(major, minor);
	map.inode = cursor_u64(&in);
	cursor_bytes(&in, 16); /* the generation, the protection and the flags */
	map.path = cursor_string(&in);
	return map;
}

struct task_ids perf_record_task(const struct perf_record *record)
{
	struct cursor in = cursor_of(record->body, HOST_IS_BIG_ENDIAN);
	struct task_ids ids;

	ids.pid = (int32_t)cursor_u32(&in);
	ids.parent_pid = (int32_t)cursor_u32(&in);
	ids.tid = (int32_t)cursor_u32(&in);
	return ids;
}

int64_t perf_record_lost(const struct perf_record *record)
{
	struct cursor in = cursor_of(record->body, HOST_IS_BIG_ENDIAN);

	cursor_u64(&in); /* the event's id */
	return (int64_t)cursor_u64(&in);
}
