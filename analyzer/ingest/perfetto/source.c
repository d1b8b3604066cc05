/* Opening reads every packet, and sorts the events. They are decoded as they are taken. */
#include "analyzer/ingest/perfetto/source.h"

#include <inttypes.h>

#include "analyzer/ingest/perfetto/fields.h"
#include "analyzer/ingest/perfetto/followed_cpus.h"
#include "analyzer/ingest/perfetto/machine.h"
#include "analyzer/ingest/perfetto/packets.h"
#include "common/base/idmap.h"
#include "common/tracefile/facts.h"

struct name_count {
	const char *name;
	int64_t count;
};

struct perfetto_source {
	struct source source;
	struct sorter *sorter;
	struct process_tree *tree;
	struct bundles bundles;
	struct machine machine;
	struct followed_cpus cpus;

	bool has_machine_id, has_two_machines;
	uint64_t machine_id;
	uint64_t ftrace_writer; /* the sequence of the latest bundle */
	int64_t damaged_packets;

	bool ended;
	ARRAY(struct name_count) counts;
	struct idmap count_numbers; /* by the name's address */
	struct reorder_buffer metadata;
	struct event run[1 + PROCESS_TREE_MAX_EVENTS];
};

/* A packet's fields, which may come in any order. */
struct packet {
	struct protobuf_field bundle, tree, track, ts;
	uint64_t writer, machine_id;
	bool follows_drop;
};

bool perfetto_source_detect(struct slice head)
{
	return packets_detect(head);
}

static bool parse_packet(struct slice bytes, struct packet *out, struct machine *machine)
{
	struct protobuf_field field;

	while (protobuf_next(&bytes, &field)) {
		if (field.number == PACKET_FTRACE_EVENTS)
			out->bundle = field;
		else if (field.number == PACKET_PROCESS_TREE)
			out->tree = field;
		else if (field.number == PACKET_TRACK_DESCRIPTOR)
			out->track = field;
		else if (field.number == PACKET_TIMESTAMP)
			out->ts = field;
		else if (field.number == PACKET_SEQUENCE_ID)
			out->writer = field.integer;
		else if (field.number == PACKET_MACHINE_ID)
			out->machine_id = field.integer;
		else if (field.number == PACKET_PREVIOUS_DROPPED)
			out->follows_drop = field.integer;
		else
			machine_read(machine, field);
	}
	return !bytes.size;
}

static void read_packet(struct perfetto_source *trace, struct slice bytes)
{
	struct packet packet = { 0 };

	if (!parse_packet(bytes, &packet, &trace->machine)) {
		trace->damaged_packets++;
		bundles_lose_all(&trace->bundles);
		return;
	}
	if (packet.bundle.number || packet.tree.number) {
		trace->has_two_machines |=
			trace->has_machine_id && trace->machine_id != packet.machine_id;
		trace->has_machine_id = true;
		trace->machine_id = packet.machine_id;
	}
	if (packet.bundle.number) {
		/* A writer's first packet always says that it follows a drop. */
		bundles_add(&trace->bundles, packet.bundle.bytes,
			    packet.follows_drop && packet.writer == trace->ftrace_writer);
		trace->ftrace_writer = packet.writer;
	}
	process_tree_add(trace->tree, packet.tree.bytes,
			 packet.ts.number && packet.ts.integer <= FTRACE_MAX_TS
				 ? (int64_t)packet.ts.integer
				 : PROCESS_TREE_NO_TS);
	if (packet.track.number)
		process_tree_add_track(trace->tree, packet.track.bytes);
}

static void add_anomaly(struct perfetto_source *trace, const char *name, int64_t count)
{
	if (count)
		reorder_buffer_add_count(&trace->metadata, EVENT_ANOMALY, slice_of(name), count);
}

static void report_damage(struct perfetto_source *trace, const struct packets *packets)
{
	int64_t damaged = trace->damaged_packets + packets->damaged;

	add_anomaly(trace, "damaged_packet", damaged);
	add_anomaly(trace, "damaged_record", trace->bundles.damaged);
	if (packets->is_cut) {
		AUTO(mem)
		char *text =
			mem_printf("The file is cut short or damaged at byte %" PRId64
				   ", and what is missing is unknown. Copy it again if you can.",
				   packets->offset);

		reorder_buffer_add_warning(&trace->metadata, slice_of(text));
	}
	if (damaged || trace->bundles.damaged)
		reorder_buffer_add_warning(
			&trace->metadata,
			slice_of("Parts of the file are damaged and were left out; the table "
				 "anomaly counts them. Copy it again if you can."));
	if (packets->is_cut || damaged || trace->bundles.damaged)
		reorder_buffer_add_fact(&trace->metadata, FACT_DAMAGED, slice_of("1"));
}

static int refuse_without_events(const struct perfetto_source *trace, const struct packets *packets,
				 const char *name, struct error *err)
{
	if (packets->is_cut || packets->damaged || trace->damaged_packets ||
	    trace->bundles.damaged) {
		error_describe(err, false,
			       "%s is a Perfetto trace that is %s, and none of the kernel's events "
			       "can be read",
			       name, packets->is_cut ? "cut short" : "damaged");
		return error_remedy(err, -EBADMSG,
				    "Copy it again as a binary file, such as with adb pull.");
	}
	error_describe(err, false, "%s is a Perfetto trace with none of the kernel's events", name);
	return error_remedy(
		err, -EBADMSG,
		"Record it again with the data source linux.ftrace, and the ftrace_events "
		"sched/sched_switch and sched/sched_waking.");
}

static int read_packets(struct perfetto_source *trace, struct stream *stream, const char *name,
			struct error *err)
{
	AUTO(packets) struct packets packets = { .stream = stream };
	int64_t left_out = 0;
	struct slice bytes;
	int rc;

	do {
		rc = packets_next(&packets, &bytes, err);
		if (packets.damaged > left_out)
			bundles_lose_all(&trace->bundles);
		left_out = packets.damaged;
		if (rc > 0)
			read_packet(trace, bytes);
	} while (rc > 0 && !trace->has_two_machines);
	if (rc < 0)
		return error_wrap(err, rc, "cannot read %s", name);
	if (trace->has_two_machines) {
		error_describe(err, false, "%s has the events of several machines", name);
		return error_remedy(err, -EBADMSG, "Record a trace of each machine by itself.");
	}
	if (!trace->bundles.events)
		return refuse_without_events(trace, &packets, name, err);
	bundles_finish(&trace->bundles, trace->machine.has_overwritten,
		       packets.is_cut || trace->machine.has_discarded);
	report_damage(trace, &packets);
	return 0;
}

static void count_name(struct perfetto_source *trace, const char *name)
{
	uint32_t number = idmap_get(&trace->count_numbers, (uintptr_t)name);

	if (!number) {
		ARRAY_PUSH(trace->counts)->name = name;
		number = trace->counts.count;
		idmap_put(&trace->count_numbers, (uintptr_t)name, number);
	}
	trace->counts.items[number - 1].count++;
}

static void report_totals(struct perfetto_source *trace)
{
	AUTO(buffer) struct buffer correction = { 0 };

	ARRAY_EACH(item, trace->counts)
		reorder_buffer_add_count(&trace->metadata, EVENT_COUNT, slice_of(item->name),
					 item->count);
	add_anomaly(trace, "duplicate_in_other_instance", trace->cpus.duplicates);
	machine_report_losses(&trace->machine, &trace->metadata);
	if (state_report(&trace->cpus.states, &correction))
		reorder_buffer_add_warning(&trace->metadata, buffer_slice(&correction));
	trace->ended = true;
}

static int perfetto_next(struct source *source, const struct event **out, struct error *err)
{
	struct perfetto_source *trace = (struct perfetto_source *)source;

	while (!trace->metadata.count && !trace->ended) {
		struct sorter_entry entry;
		struct ftrace_event decoded;
		int rc = sorter_next(trace->sorter, &entry, err);

		if (rc < 0)
			return rc;
		if (!rc) {
			report_totals(trace);
		} else if (followed_cpus_decode(&trace->cpus, &entry, &decoded)) {
			if (decoded.name)
				count_name(trace, decoded.name);
			trace->run[0] = decoded.event;
			*out = trace->run;
			return 1 + process_tree_describe(trace->tree, trace->run, trace->run + 1);
		}
	}
	struct reorder_slot *slot = reorder_buffer_take(&trace->metadata);

	if (slot)
		*out = &slot->event;
	return slot != NULL;
}

static double perfetto_progress(const struct source *source)
{
	return sorter_progress(((const struct perfetto_source *)source)->sorter);
}

static void perfetto_free(struct source *source)
{
	struct perfetto_source *trace = (struct perfetto_source *)source;

	sorter_free(trace->sorter);
	process_tree_free(trace->tree);
	bundles_cleanup(&trace->bundles);
	followed_cpus_cleanup(&trace->cpus);
	free(trace->counts.items);
	idmap_cleanup(&trace->count_numbers);
	reorder_buffer_cleanup(&trace->metadata);
	free(trace);
}

int perfetto_source_open(struct stream *stream, const char *name, struct source **out,
			 struct error *err)
{
	static const struct source_format format = { perfetto_next, perfetto_progress,
						     perfetto_free };
	struct perfetto_source *trace = mem_new(1, sizeof(*trace));
	AUTO(source) struct source *source = &trace->source;
	int64_t boot_offset_ns;

	trace->source.format = &format;
	trace->sorter = trace->bundles.sorter = sorter_new(SORTER_BATCH_BYTES);
	trace->tree = trace->bundles.tree = process_tree_new();
	int rc = read_packets(trace, stream, name, err);

	if (rc < 0)
		return rc;
	machine_boot_offset(&trace->machine, &trace->bundles, &boot_offset_ns);
	process_tree_finish(trace->tree, boot_offset_ns);
	machine_describe(&trace->machine, &trace->bundles, &trace->metadata);
	trace->cpus.kernel_version = machine_kernel_version(&trace->machine);
	trace->cpus.has_raw_states = trace->bundles.has_raw_states;
	*out = MOVE(source);
	return 0;
}
