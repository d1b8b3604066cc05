#include "analyzer/ingest/perf/pid_space.h"

#define COMMON_PID_OFFSET 4
#define MAX_PIDS (1 << 22) /* the kernel's own limit */

void pid_space_cleanup(struct pid_space *space)
{
	idmap_cleanup(&space->kernel_tids);
}

void pid_space_learn(struct pid_space *space, const struct perfdata_record *record, bool big_endian)
{
	if (record->raw.size < COMMON_PID_OFFSET + 4 || (uint32_t)record->tid > MAX_PIDS)
		return;

	int32_t kernel_tid = (int32_t)load_u32(record->raw.data + COMMON_PID_OFFSET, big_endian);

	if (kernel_tid <= 0)
		return;
	if (!space->is_known)
		space->is_nested = kernel_tid != record->tid;
	space->is_known = true;
	if (space->is_nested && record->tid)
		idmap_put(&space->kernel_tids, record->tid, kernel_tid);
}

int32_t pid_space_translate(const struct pid_space *space, int32_t tid)
{
	if ((uint32_t)tid > MAX_PIDS)
		return -1;
	if (!space->is_nested)
		return tid;

	uint32_t kernel_tid = idmap_get(&space->kernel_tids, tid);

	return kernel_tid ? (int32_t)kernel_tid : -1;
}
