#include "analyzer/ingest/perf/translator.h"

#include "common/base/units.h"

#define MAX_PERIOD_NS (60 * NS_PER_S)

void perfdata_translator_cleanup(struct perfdata_translator *translator)
{
	perfdata_chains_free(translator->tasks.chains);
	perfdata_tasks_cleanup(&translator->tasks);
	reorder_buffer_cleanup(&translator->output.events);
	pid_space_cleanup(&translator->pids);
	decoder_cleanup(&translator->decoder);
}

static bool counts_nanoseconds(const struct perfdata_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Cycles stand for time only at a frequency. The upper half of their config names a kind of core.
 */
static bool samples_running_time(const struct perfdata_attr *attr)
{
	return attr->period && (counts_nanoseconds(attr) ||
				(attr->type == PERF_TYPE_HARDWARE && attr->is_frequency &&
				 (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES));
}

static int refuse(const char *fault, const char *remedy, struct error *err)
{
	error_describe(err, false, "%s", fault);
	return error_remedy(err, -EBADMSG, "%s", remedy);
}

static int refuse_without_switches(const struct perfdata_header *header, struct error *err)
{
	bool lacks_formats = false;

	ARRAY_EACH(attr, header->attrs.list)
		lacks_formats |=
			attr->type == PERF_TYPE_TRACEPOINT && !perfdata_header_format(header, attr);
	if (lacks_formats && header->is_unfinished)
		return refuse(
			"perf has not finished it, so the formats of its events are missing",
			"If perf still runs, stop it with Ctrl-C. If it was killed, record again.",
			err);
	if (lacks_formats || !header->attrs.list.count)
		return refuse(
			"it is cut short or damaged, and the formats of its events are missing",
			"Copy it again from where perf wrote it.", err);
	return refuse(
		"it is a perf.data with no context switches",
		"Record them with `perf sched record -- COMMAND`, or `percept run -- COMMAND`.",
		err);
}

static int check(const struct perfdata_header *header, const struct perfdata_attr *switches,
		 struct error *err)
{
	const uint64_t needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;

	if (header->is_folder_index)
		return refuse("it is only a part of what `perf record --threads` wrote",
			      "Give percept the text of `perf script --ns -i FOLDER`, or record "
			      "without --threads.",
			      err);
	if (!switches)
		return refuse_without_switches(header, err);
	if ((switches->sample_type & needed) != needed)
		return refuse("its context switches lack their CPU or their time",
			      "Record again with perf record --sample-cpu -T.", err);
	if (switches->type == PERF_TYPE_TRACEPOINT && switches->period > 1 &&
	    !switches->reports_switches &&
	    (switches->is_frequency || !(switches->sample_type & PERF_SAMPLE_PERIOD)))
		return refuse("it has only a sample of the context switches",
			      "Record again with -e sched:sched_switch/period=1/.", err);
	return 0;
}

int perfdata_translator_prepare(struct perfdata_translator *translator,
				const struct perfdata_header *header, struct error *err)
{
	const struct perfdata_attr *switches = perfdata_header_tracepoint(header, "sched_switch");
	bool has_stacks = false;

	translator->switches.tasks = &translator->tasks;
	translator->switches.has_tracepoint = switches;
	translator->output.follows_tasks = header->has_thread_list;
	ARRAY_EACH(attr, header->attrs.list) {
		if (!switches && attr->reports_switches)
			switches = attr;
		if (!translator->running_attr && samples_running_time(attr))
			translator->running_attr = attr;
		has_stacks |=
			samples_running_time(attr) || (attr->sample_type & PERF_SAMPLE_CALLCHAIN);
		translator->output.follows_tasks |= attr->starts_at_exec;
		translator->switches.has_records |= attr->reports_switches;
		translator->is_overwritten |= attr->is_overwritten;
	}
	translator->decoder.big_endian = header->attrs.big_endian;
	translator->decoder.word_size = header->word_size;
	translator->decoder.trusts_states =
		header->release && !slice_starts_with(slice_of(header->release), "4.1");
	translator->tasks =
		(struct perfdata_tasks){ .header = header,
					 .pids = &translator->pids,
					 .chains = has_stacks ? perfdata_chains_new(header) : NULL,
					 .output = &translator->output };
	perfdata_tasks_prepare(&translator->tasks);
	return check(header, switches, err);
}

void perfdata_translator_lose(struct perfdata_translator *translator, int32_t cpu, int64_t count)
{
	struct event *event = &perfdata_output_begin(&translator->output, EVENT_LOST, NULL)->event;

	/* A loss does not begin the recording. */
	if (!translator->output.has_started)
		event->ts = 0;
	event->cpu = cpu;
	event->lost.count = count;
	perfdata_output_add(&translator->output);
	translator->switches.current[cpu] = EVENT_UNKNOWN;
}

static void reach(struct perfdata_translator *translator, int32_t cpu)
{
	translator->output.has_started = true;
	if (cpulist_has(&translator->seen_cpus, cpu))
		return;
	cpulist_add(&translator->seen_cpus, cpu);
	/* Without these, the first task that a CPU shows is taken to have run from the start. */
	if (translator->is_overwritten)
		perfdata_translator_lose(translator, cpu, EVENT_UNKNOWN);
	else if (translator->output.follows_tasks)
		perfdata_switches_forget(&translator->switches, cpu);
}

void perfdata_translator_finish(struct perfdata_translator *translator, int64_t ts)
{
	translator->output.now = ts;
	for (int32_t cpu = 0; translator->output.follows_tasks && cpu < MAX_CPUS; cpu++)
		if (cpulist_has(&translator->seen_cpus, cpu) && !translator->switches.current[cpu])
			perfdata_switches_forget(&translator->switches, cpu);
}

static struct event *begin_sample(struct perfdata_translator *translator,
				  const struct perfdata_record *record)
{
	struct event *event =
		&perfdata_output_begin(&translator->output, EVENT_SAMPLE, NULL)->event;

	event->tid = record->tid;
	return record->tid > 0 && perfdata_chains_user(translator->tasks.chains, record, event)
		       ? event
		       : NULL;
}

static void add_blocked_stacks(struct perfdata_translator *translator,
			       const struct perfdata_record *record)
{
	struct event *event =
		&perfdata_output_begin(&translator->output, EVENT_STACK, record)->event;

	if (perfdata_chains_kernel(translator->tasks.chains, record, event))
		perfdata_output_add(&translator->output);
	event = begin_sample(translator, record);
	if (event) {
		event->sample.is_blocked = true;
		perfdata_output_add(&translator->output);
	}
}

static void add_running_sample(struct perfdata_translator *translator,
			       const struct perfdata_record *record)
{
	const struct perfdata_attr *attr = record->attr;
	uint64_t period_ns = attr->is_frequency ? NS_PER_S / attr->period : attr->period;
	struct event *event = begin_sample(translator, record);

	if (!event)
		return;
	event->sample.period_ns = (int64_t)MIN(period_ns, MAX_PERIOD_NS);
	event->sample.in_kernel =
		(record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	perfdata_output_add(&translator->output);
}

static void add_tracepoint(struct perfdata_translator *translator,
			   const struct perfdata_record *record)
{
	struct perfdata_output *output = &translator->output;
	struct event *event = &perfdata_output_begin(output, EVENT_OTHER, record)->event;

	/* As with ftrace's instances, two events of one tracepoint would give each record twice. */
	decoder_decode(&translator->decoder,
		       record->attr - translator->tasks.header->attrs.list.items, record->raw,
		       event);
	if (event->tid == record->tid && record->pid > 0)
		event->pid = record->pid;
	if (output->follows_tasks && event->type == EVENT_SWITCH)
		perfdata_tasks_notice(&translator->tasks, record);
	if (output->follows_tasks)
		perfdata_switches_confine(&translator->switches, event);
	perfdata_output_add(output);
	if (event->type == EVENT_SWITCH && record->chain.left &&
	    event->sched_switch.prev_state >= TASK_SLEEPING &&
	    event->sched_switch.prev_state < TASK_ZOMBIE)
		add_blocked_stacks(translator, record);
	perfdata_tasks_annotate(&translator->tasks, event);
	/* The task's next event shows that it is back. It must not pass for the end of this switch.
	 */
	if (output->follows_tasks && !translator->switches.has_records &&
	    event->type == EVENT_SWITCH && !event->sched_switch.next_tid)
		perfdata_switches_forget(&translator->switches, record->cpu);
}

static bool take_sample(struct perfdata_translator *translator,
			const struct perfdata_record *record)
{
	const struct perfdata_attr *running = translator->running_attr;

	if (record->attr->type == PERF_TYPE_TRACEPOINT && record->cpu >= 0) {
		reach(translator, record->cpu);
		add_tracepoint(translator, record);
		return true;
	}
	if (!translator->output.has_started || !running || record->attr->type != running->type ||
	    (uint32_t)record->attr->config != (uint32_t)running->config || !record->attr->period)
		return false;
	add_running_sample(translator, record);
	return true;
}

static bool take_loss(struct perfdata_translator *translator, const struct perfdata_record *record)
{
	struct cursor in = record->body;

	cursor_u64(&in); /* the event's id */
	if (record->cpu < 0)
		return false;

	uint64_t count = cursor_u64(&in);

	perfdata_translator_lose(translator, record->cpu,
				 count <= 1ULL << 48 ? (int64_t)count : EVENT_UNKNOWN);
	return true;
}

/* Where perf follows tasks, it turns all its events on and off together. */
static bool is_within_recording(const struct perfdata_translator *translator,
				const struct perfdata_record *record)
{
	if (!record->ts || record->cpu < 0)
		return false;
	return translator->output.follows_tasks || (record->type == PERF_RECORD_SWITCH_CPU_WIDE &&
						    !translator->switches.has_tracepoint);
}

bool perfdata_translator_take(struct perfdata_translator *translator,
			      struct perfdata_record *record, int64_t ts)
{
	translator->output.now = ts;
	record->pid = pid_space_translate(&translator->pids, record->pid);
	record->tid = pid_space_translate(&translator->pids, record->tid);
	if (record->type == PERF_RECORD_SAMPLE)
		return take_sample(translator, record);
	if (record->type == PERF_RECORD_LOST)
		return take_loss(translator, record);

	bool is_within = is_within_recording(translator, record);

	if (is_within)
		reach(translator, record->cpu);
	perfdata_tasks_take(&translator->tasks, record);
	if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE ||
	    record->type == PERF_RECORD_EXIT)
		perfdata_switches_take(&translator->switches, record);
	return is_within;
}
