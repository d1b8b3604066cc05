/*
 *	reader ─► sorter ─► translator ─► events
 *	   └─► header
 *
 * perf goes on reporting births and deaths after it has turned the other events off. So their
 * events wait for a later switch or sample, and are dropped if none comes.
 */
#include "analyzer/ingest/perf/source.h"

#include <time.h>

#include "analyzer/ingest/perf/reader.h"
#include "analyzer/ingest/perf/sorter.h"
#include "analyzer/ingest/perf/translator.h"
#include "common/tracefile/facts.h"

/* Three rounds, in each of which 40 CPUs fill the 4 MB that `perf sched record` gives them. */
#define MAX_SORTED_BYTES ((size_t)512 << 20)
#define MAX_LOST (1LL << 48)
#define MISC_LOST_BY_FILTER (1 << 15)

struct perfdata_source {
	struct source source;
	char *name;
	struct perfdata_header header;
	struct perfdata_reader *reader;
	struct perfdata_sorter sorter;
	struct perfdata_translator translator;
	bool is_prepared, has_read_all, has_ended;
	bool may_give; /* the events that are waiting lie within the recording */
	int64_t reached_ts;

	int64_t last_read_ts[MAX_CPUS];
	struct cpulist has_late; /* a record of that CPU came too late, and no event has said so */
	int64_t damaged, late;
	int64_t lost, lost_by_counters; /* as the kernel's records and its counters have it */
};

bool perfdata_source_detect(struct slice head)
{
	return perfdata_header_detect(head);
}

static struct reorder_buffer *events_of(struct perfdata_source *perf)
{
	return &perf->translator.output.events;
}

static void add_fact(struct perfdata_source *perf, const char *key, const char *value)
{
	if (value && *value)
		reorder_buffer_add_fact(events_of(perf), key, slice_of(value));
}

static void add_number_fact(struct perfdata_source *perf, const char *key, int64_t value)
{
	AUTO(mem) char *text = mem_printf("%lld", (long long)value);

	add_fact(perf, key, text);
}

static void add_count(struct perfdata_source *perf, enum event_type type, const char *name,
		      int64_t count)
{
	if (count)
		reorder_buffer_add_count(events_of(perf), type, slice_of(name), count);
}

static void warn_if(struct perfdata_source *perf, bool condition, const char *text)
{
	if (condition)
		reorder_buffer_add_warning(events_of(perf), slice_of(text));
}

/* perf gives only a number of CPUs. Those that wrote nothing are taken to be the lowest. */
static void add_online_cpus(struct perfdata_source *perf)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct cpulist cpus = perf->translator.seen_cpus;
	int64_t silent = (int64_t)perf->header.online_cpus - cpulist_count(&cpus);

	for (unsigned cpu = 0; silent > 0 && cpu < MAX_CPUS; cpu++) {
		silent -= !cpulist_has(&cpus, cpu);
		cpulist_add(&cpus, cpu);
	}
	cpulist_format(&cpus, &text);
	add_fact(perf, FACT_ONLINE_CPUS, text.data);
}

static const char *clock_name(int32_t clock)
{
	switch (clock) {
	case -1:
		return "perf";
	case CLOCK_MONOTONIC:
		return "mono";
	case CLOCK_MONOTONIC_RAW:
		return "mono_raw";
	case CLOCK_BOOTTIME:
		return "boot";
	default:
		return NULL;
	}
}

static int prepare(struct perfdata_source *perf, struct error *err)
{
	const struct perfdata_header *header = &perf->header;
	int rc = perfdata_translator_prepare(&perf->translator, header, err);

	if (rc < 0)
		return rc;
	perf->is_prepared = perf->may_give = true;
	add_fact(perf, FACT_FORMAT, "perf.data");
	add_fact(perf, FACT_HOSTNAME, header->hostname);
	add_fact(perf, FACT_KERNEL, header->release);
	add_fact(perf, FACT_ARCH, header->arch);
	add_fact(perf, FACT_CLOCK, clock_name(header->attrs.list.items[0].clock));
	if (header->unix_offset_ns)
		add_number_fact(perf, FACT_UNIX_OFFSET, header->unix_offset_ns);
	if (perf->translator.output.follows_tasks)
		add_fact(perf, FACT_SCOPED, "1");
	/* Switch records alone are what a recording without root has. */
	if (!perf->translator.switches.has_tracepoint &&
	    !perfdata_header_tracepoint(header, "sched_waking") &&
	    !perfdata_header_tracepoint(header, "sched_wakeup"))
		add_fact(perf, FACT_NO_WAKERS, "1");
	add_online_cpus(perf);
	return 0;
}

static void add_lost(int64_t *total, struct cursor *in)
{
	uint64_t count = cursor_u64(in);

	*total = MIN(*total + (int64_t)MIN(count, MAX_LOST), MAX_LOST);
}

static bool is_wanted(uint32_t type)
{
	return type == PERF_RECORD_SAMPLE || type == PERF_RECORD_SWITCH ||
	       type == PERF_RECORD_SWITCH_CPU_WIDE || type == PERF_RECORD_COMM ||
	       type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_MMAP ||
	       type == PERF_RECORD_MMAP2 || type == PERF_RECORD_LOST ||
	       type == PERF_RECORD_LOST_SAMPLES;
}

static void sort_record(struct perfdata_source *perf, struct slice bytes)
{
	struct perfdata_record record;

	if (!perfdata_record_parse(&perf->header.attrs, bytes, &record) ||
	    (record.type == PERF_RECORD_SAMPLE && !record.ts)) {
		perf->damaged++;
		return;
	}
	if (record.type == PERF_RECORD_LOST_SAMPLES) {
		if (!(record.misc & MISC_LOST_BY_FILTER))
			add_lost(&perf->lost_by_counters, &record.body);
		return;
	}
	if (record.type == PERF_RECORD_LOST) {
		cursor_u64(&record.body); /* the event's id */
		add_lost(&perf->lost, &record.body);
		/* Its own time is that of the loss's end, or later. */
		if (record.cpu >= 0 && !perf->translator.is_overwritten)
			record.ts = perf->last_read_ts[record.cpu];
	} else if (record.ts && record.ts < perf->sorter.released_ts) {
		perf->late++;
		cpulist_add(&perf->has_late, record.cpu);
		return;
	} else if (record.cpu >= 0) {
		perf->last_read_ts[record.cpu] = MAX(perf->last_read_ts[record.cpu], record.ts);
	}
	if (record.attr->type == PERF_TYPE_TRACEPOINT)
		pid_space_learn(&perf->translator.pids, &record, perf->header.attrs.big_endian);
	perfdata_sorter_add(&perf->sorter, record.ts,
			    (struct slice){ bytes.data, record.used_bytes });
}

static bool is_cut(const struct perfdata_source *perf)
{
	return perf->header.is_cut || perfdata_reader_ended_early(perf->reader);
}

/* perf writes one CPU's records after another's, so a cut ends each CPU at a time of its own. */
static void lose_after_cut(struct perfdata_source *perf, int32_t cpu)
{
	if (cpulist_has(&perf->translator.seen_cpus, cpu) &&
	    perf->last_read_ts[cpu] <= perf->sorter.released_ts && is_cut(perf))
		perfdata_translator_lose(&perf->translator, cpu, EVENT_UNKNOWN);
}

static int read_record(struct perfdata_source *perf, struct error *err)
{
	struct slice bytes;
	int rc = perfdata_reader_next(perf->reader, &bytes, err);

	if (rc <= 0) {
		perf->has_read_all = true;
		for (int32_t cpu = 0; cpu < MAX_CPUS; cpu++)
			lose_after_cut(perf, cpu);
		perfdata_sorter_finish(&perf->sorter);
		return rc;
	}

	uint32_t type = load_u32(bytes.data, perf->header.attrs.big_endian);

	if (is_wanted(type))
		sort_record(perf, bytes);
	else if (type == PERF_TOOL_FINISHED_ROUND)
		perfdata_sorter_end_round(&perf->sorter);
	else if (type >= PERF_TOOL_ATTR && !perf->is_prepared)
		perf->damaged += !perfdata_header_take(&perf->header, bytes);
	return 0;
}

static void translate(struct perfdata_source *perf, struct slice bytes)
{
	struct perfdata_record record;

	if (!perfdata_record_parse(&perf->header.attrs, bytes, &record))
		return;
	if (unlikely(cpulist_has(&perf->has_late, record.cpu))) {
		perf->has_late.words[record.cpu / 64] &= ~(1ULL << record.cpu % 64);
		perfdata_translator_lose(&perf->translator, record.cpu, EVENT_UNKNOWN);
	}
	if (perfdata_translator_take(&perf->translator, &record, perf->sorter.released_ts) ||
	    reorder_buffer_is_full(events_of(perf))) {
		perf->may_give = true;
		perf->reached_ts = perf->sorter.released_ts;
	}
	if (perf->has_read_all)
		lose_after_cut(perf, record.cpu);
}

static void report_damage(struct perfdata_source *perf)
{
	const struct decoder *decoder = &perf->translator.decoder;
	int64_t damaged = perf->damaged + decoder->damaged;

	add_count(perf, EVENT_ANOMALY, "damaged_record", damaged);
	add_count(perf, EVENT_ANOMALY, "record_without_format", decoder->unknown);
	add_count(perf, EVENT_ANOMALY, "duplicate_in_other_instance", decoder->duplicates);
	add_count(perf, EVENT_ANOMALY, "time_went_backwards", perf->late);
	warn_if(perf, is_cut(perf),
		"The file is cut short or damaged, and what follows that place is unknown. Copy it "
		"again if you can.");
	warn_if(perf, damaged,
		"Parts of the file are damaged and were left out; the table anomaly counts them. "
		"Copy it again if you can.");
	warn_if(perf, perf->late,
		"Some records were too far out of order and were left out; the table anomaly "
		"counts them. Record again with a smaller buffer (perf record -m).");
	if (is_cut(perf) || damaged)
		add_fact(perf, FACT_DAMAGED, "1");

	/* The kernel tells of a loss with the next record, so of the last it may never tell. */
	bool has_untold_loss = perf->lost_by_counters > perf->lost;

	for (int32_t cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpulist_has(&perf->translator.seen_cpus, cpu) &&
		    (is_cut(perf) || has_untold_loss || cpulist_has(&perf->has_late, cpu)))
			perfdata_translator_lose(&perf->translator, cpu, EVENT_UNKNOWN);
	if ((perf->lost || has_untold_loss) && !perf->late && !perf->translator.is_overwritten)
		add_number_fact(perf, FACT_LOST_EVENTS, MAX(perf->lost, perf->lost_by_counters));
}

static void report_limits(struct perfdata_source *perf)
{
	const struct perfdata_translator *translator = &perf->translator;
	AUTO(buffer) struct buffer text = { 0 };

	warn_if(perf, translator->output.follows_tasks && !translator->switches.has_records,
		"perf followed only some tasks, and saw them leave a CPU but seldom reach one, so "
		"much of their running time is unknown. Record with -a, or add --switch-events.");
	warn_if(perf, translator->tasks.awaits_command && !translator->output.follows_tasks,
		"perf did not record the start of its command, so reports are about the whole "
		"machine. Choose a program with --select.");
	warn_if(perf, translator->switches.hides_tasks,
		"perf ran in a container, so the time of tasks outside it counts as idle. Record "
		"with `perf sched record`, which sees them.");
	if (state_report(&translator->decoder.evidence, &text))
		reorder_buffer_add_warning(events_of(perf), buffer_slice(&text));
	if (translator->tasks.chains)
		perfdata_chains_report(translator->tasks.chains, events_of(perf));
}

static void finish(struct perfdata_source *perf)
{
	reorder_buffer_cleanup(events_of(perf));
	*events_of(perf) = (struct reorder_buffer){ 0 };
	perfdata_translator_finish(&perf->translator, perf->reached_ts);
	ARRAY_EACH(format, perf->translator.decoder.formats.by_id)
		if (*format)
			add_count(perf, EVENT_COUNT, (*format)->name, (*format)->count);
	add_count(perf, EVENT_COUNT, "sched_switch", perf->translator.switches.count);
	add_online_cpus(perf);
	report_damage(perf);
	report_limits(perf);
	perf->has_ended = perf->may_give = true;
}

static int perf_next(struct source *source, const struct event **out, struct error *err)
{
	struct perfdata_source *perf = (struct perfdata_source *)source;

	while (!perf->may_give || !events_of(perf)->count) {
		struct slice bytes;
		int rc = 0;

		perf->may_give = false;
		if (perf->has_ended)
			return 0;
		if (perfdata_sorter_take(&perf->sorter, &bytes))
			translate(perf, bytes);
		else if (perf->has_read_all)
			finish(perf);
		else
			rc = read_record(perf, err);
		if (rc < 0)
			return error_wrap(err, rc, "cannot read %s", perf->name);
	}
	*out = &reorder_buffer_take(events_of(perf))->event;
	return 1;
}

static double perf_progress(const struct source *source)
{
	return perfdata_reader_progress(((const struct perfdata_source *)source)->reader);
}

static void perf_free(struct source *source)
{
	struct perfdata_source *perf = (struct perfdata_source *)source;

	perfdata_translator_cleanup(&perf->translator);
	perfdata_sorter_cleanup(&perf->sorter);
	perfdata_reader_free(perf->reader);
	perfdata_header_cleanup(&perf->header);
	free(perf->name);
	free(perf);
}

int perfdata_source_open(int fd, const char *name, struct source **out, struct error *err)
{
	static const struct source_format format = { perf_next, perf_progress, perf_free };
	struct perfdata_source *perf = mem_new(1, sizeof(*perf));
	AUTO(source) struct source *source = &perf->source;

	source->format = &format;
	perf->name = mem_string(name);
	perf->header.formats = &perf->translator.decoder.formats;
	perf->sorter.max_bytes = MAX_SORTED_BYTES;

	int rc = perfdata_header_read(&perf->header, fd, err);

	perf->reader = perfdata_reader_new(fd, &perf->header);
	/* All that describes the recording comes before its first record that has a time. */
	while (rc == 0 && !perf->has_read_all && !perf->sorter.latest_ts &&
	       perf->sorter.held_bytes <= MAX_SORTED_BYTES)
		rc = read_record(perf, err);
	if (rc == 0)
		rc = prepare(perf, err);
	if (rc < 0)
		return error_wrap(err, rc, "cannot read %s", name);
	*out = MOVE(source);
	return 0;
}
