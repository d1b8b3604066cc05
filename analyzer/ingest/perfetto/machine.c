#include "analyzer/ingest/perfetto/machine.h"

#include <inttypes.h>
#include <stdio.h>

#include "analyzer/ingest/perfetto/fields.h"
#include "common/base/cpulist.h"
#include "common/tracefile/facts.h"

/* Keeps sums far from overflow. */
#define MAX_OVERRUNS (1ULL << 48)

static void copy_text(char *to, size_t room, struct slice text)
{
	if (text.size)
		snprintf(to, room, "%.*s", (int)MIN(text.size, room), text.data);
}

static void read_system(struct machine *machine, struct slice system)
{
	struct slice utsname = protobuf_find(system, SYSTEM_UTSNAME).bytes;
	uint64_t cpu_count = protobuf_find(system, SYSTEM_CPU_COUNT).integer;

	copy_text(machine->release, sizeof(machine->release),
		  protobuf_find(utsname, UTSNAME_RELEASE).bytes);
	copy_text(machine->arch, sizeof(machine->arch),
		  protobuf_find(utsname, UTSNAME_MACHINE).bytes);
	if (cpu_count && cpu_count <= MAX_CPUS)
		machine->cpu_count = cpu_count;
}

static uint64_t time_on(struct slice snapshot, uint64_t clock_id)
{
	struct protobuf_field clock;

	while (protobuf_next(&snapshot, &clock))
		if (clock.number == SNAPSHOT_CLOCK &&
		    protobuf_find(clock.bytes, SNAPSHOT_CLOCK_ID).integer == clock_id)
			return protobuf_find(clock.bytes, SNAPSHOT_CLOCK_TIMESTAMP).integer;
	return 0;
}

static void read_clocks(struct machine *machine, struct slice snapshot)
{
	if (machine->boot_ns && machine->unix_ns)
		return;
	machine->boot_ns = time_on(snapshot, CLOCK_ID_BOOTTIME);
	machine->raw_ns = time_on(snapshot, CLOCK_ID_MONOTONIC_RAW);
	machine->unix_ns = time_on(snapshot, CLOCK_ID_REALTIME);
}

/* The sum of one counter over the items of a list. */
static uint64_t total(struct slice message, uint32_t list, uint32_t counter)
{
	struct protobuf_field item;
	uint64_t sum = 0;

	while (protobuf_next(&message, &item)) {
		uint64_t count =
			item.number == list ? protobuf_find(item.bytes, counter).integer : 0;

		sum = count < MAX_OVERRUNS - sum ? sum + count : MAX_OVERRUNS;
	}
	return sum;
}

static void read_kernel_stats(struct machine *machine, struct slice stats)
{
	uint64_t phase = protobuf_find(stats, FTRACE_STATS_PHASE).integer;
	uint64_t overruns = total(stats, FTRACE_STATS_CPU, CPU_STATS_OVERRUN);

	if (phase == PHASE_START)
		machine->overruns_at_start = overruns;
	else if (phase == PHASE_END)
		machine->overruns_at_end = overruns;
}

void machine_read(struct machine *machine, struct protobuf_field field)
{
	if (field.number == PACKET_SYSTEM_INFO) {
		read_system(machine, field.bytes);
	} else if (field.number == PACKET_CLOCK_SNAPSHOT) {
		read_clocks(machine, field.bytes);
	} else if (field.number == PACKET_FTRACE_STATS) {
		read_kernel_stats(machine, field.bytes);
	} else if (field.number == PACKET_TRACE_STATS) {
		machine->has_overwritten |=
			total(field.bytes, TRACE_STATS_BUFFER, BUFFER_CHUNKS_OVERWRITTEN) > 0;
		machine->has_discarded |=
			total(field.bytes, TRACE_STATS_BUFFER, BUFFER_CHUNKS_DISCARDED) > 0;
	}
}

bool machine_boot_offset(const struct machine *machine, const struct bundles *bundles, int64_t *out)
{
	bool is_raw =
		bundles->clock == BUNDLE_CLOCK_MONOTONIC_RAW && machine->boot_ns && machine->raw_ns;

	*out = is_raw ? (int64_t)(machine->boot_ns - machine->raw_ns) : bundles->boot_offset_ns;
	return is_raw || bundles->has_boot_offset || !bundles->clock;
}

int machine_kernel_version(const struct machine *machine)
{
	char *rest;
	unsigned long major = strtoul(machine->release, &rest, 10);
	unsigned long minor = *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;

	return major < 100 && minor < 100 ? (int)(100 * major + minor) : 0;
}

void machine_describe(const struct machine *machine, const struct bundles *bundles,
		      struct reorder_buffer *out)
{
	char text[32];
	int64_t offset;

	reorder_buffer_add_fact(out, FACT_FORMAT, slice_of("Perfetto trace"));
	if (machine->release[0])
		reorder_buffer_add_fact(out, FACT_KERNEL, slice_of(machine->release));
	if (machine->arch[0])
		reorder_buffer_add_fact(out, FACT_ARCH, slice_of(machine->arch));
	if (machine->cpu_count) {
		snprintf(text, sizeof(text), "0-%" PRIu64, machine->cpu_count - 1);
		reorder_buffer_add_fact(out, FACT_ONLINE_CPUS,
					slice_of(machine->cpu_count > 1 ? text : "0"));
	}
	if (machine->boot_ns && machine->unix_ns &&
	    machine_boot_offset(machine, bundles, &offset)) {
		snprintf(text, sizeof(text), "%" PRId64,
			 (int64_t)(machine->unix_ns - machine->boot_ns + (uint64_t)offset));
		reorder_buffer_add_fact(out, FACT_UNIX_OFFSET, slice_of(text));
	}
}

void machine_report_losses(const struct machine *machine, struct reorder_buffer *out)
{
	char text[32];

	if (machine->overruns_at_end <= machine->overruns_at_start)
		return;
	snprintf(text, sizeof(text), "%" PRIu64,
		 machine->overruns_at_end - machine->overruns_at_start);
	reorder_buffer_add_fact(out, FACT_LOST_EVENTS, slice_of(text));
}
