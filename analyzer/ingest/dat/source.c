#include "analyzer/ingest/dat/source.h"
#include "analyzer/ingest/allocator_calls.h"

#include <stdio.h>

#include "analyzer/ingest/dat/merge.h"
#include "analyzer/ingest/dat/read_ahead.h"
#include "analyzer/ingest/reorder_buffer.h"
#include "common/base/units.h"
#include "common/tracefile/facts.h"
#include "common/tracefile/layout.h"

struct file_input {
	struct merge_input input;
	struct dat_source *source;
};

struct dat_source {
	struct source source;
	char *name;
	struct tracefile *file;
	struct merge merge;
	struct file_input *inputs;
	struct read_ahead *ahead;
	int64_t until_ts;
	struct reorder_buffer metadata; /* the facts, counts and warnings not yet given out */
	bool has_ended, is_cut;
	int64_t damaged_chunks;
};

bool dat_source_detect(struct slice head)
{
	return tracefile_detect(head);
}

static int fetch_pages(struct merge_input *input, struct slice *pages, struct error *err)
{
	struct file_input *own = input->context;
	struct dat_source *dat = own->source;
	int rc = read_ahead_next(dat->ahead, (size_t)(own - dat->inputs), pages, err);

	dat->damaged_chunks += rc == -EBADMSG;
	dat->is_cut |= rc == -ENODATA;
	return rc == -ENODATA ? -EBADMSG : rc;
}

static void add_fact(struct dat_source *dat, const char *key, const char *value)
{
	reorder_buffer_add_fact(&dat->metadata, key, slice_of(value));
}

static void add_anomaly(struct dat_source *dat, const char *name, int64_t count)
{
	if (count)
		reorder_buffer_add_count(&dat->metadata, EVENT_ANOMALY, slice_of(name), count);
}

static void add_warning(struct dat_source *dat, const char *text)
{
	reorder_buffer_add_warning(&dat->metadata, slice_of(text));
}

static void report_damage(struct dat_source *dat)
{
	const struct decoder *decoder = &dat->merge.decoder;
	int64_t pages = 0;

	for (size_t i = 0; i < dat->file->streams.count; i++)
		pages += (int64_t)dat->inputs[i].input.cursor.damaged_pages;
	add_anomaly(dat, "damaged_chunk", dat->damaged_chunks);
	add_anomaly(dat, "damaged_page", pages);
	add_anomaly(dat, "damaged_record", decoder->damaged);
	add_anomaly(dat, "record_without_format", decoder->unknown);
	add_anomaly(dat, "duplicate_in_other_instance", decoder->duplicates);
	add_anomaly(dat, "broken_mark", decoder->broken_marks);
	add_anomaly(dat, "time_went_backwards", dat->merge.steps_back);
	add_anomaly(dat, ANOMALY_SAMPLES_LOST, dat->merge.samples.skipped);
	if (decoder->calls) {
		const struct allocator_calls *calls = call_decoder_allocations(decoder->calls);

		add_anomaly(dat, ANOMALY_ALLOC_UNSEEN, allocator_calls_unseen(calls));
		add_anomaly(dat, ANOMALY_ALLOC_INNER, calls->hiding_calls);
		add_anomaly(dat, ANOMALY_ALLOC_OFFSET, calls->offset_frees);
	}
	if (dat->is_cut || dat->file->lacks_records)
		add_warning(dat, "The file is cut short, and what is missing is unknown. Copy it "
				 "again if you can.");
	if (dat->file->damage.places) {
		AUTO(mem) char *text = damage_describe(&dat->file->damage);

		add_warning(dat, text);
	}
	if (dat->damaged_chunks || pages || decoder->damaged)
		add_warning(dat, "Parts of the file are damaged and were left out; the table "
				 "anomaly counts them. Copy it again if you can.");
	if (dat->is_cut || dat->file->damage.places || dat->damaged_chunks || pages)
		add_fact(dat, FACT_DAMAGED, "1");
}

static void report_totals(struct dat_source *dat)
{
	AUTO(buffer) struct buffer text = { 0 };

	if (dat->until_ts != INT64_MAX) {
		struct event *end = &reorder_buffer_prepare(&dat->metadata)->event;

		end->ts = MAX(dat->until_ts, dat->merge.latest_ts);
		reorder_buffer_add(&dat->metadata);
	}
	ARRAY_EACH(item, dat->merge.decoder.formats.by_id) {
		const struct record_format *format = *item;

		if (!format || !format->count)
			continue;
		reorder_buffer_add_count(&dat->metadata, EVENT_COUNT, slice_of(format->name),
					 format->count);
		if (format->is_unusable) {
			AUTO(mem)
			char *warning = mem_printf("The format of %s lacks a field that percept "
						   "needs, so those events were left out.",
						   format->name);

			add_warning(dat, warning);
		}
	}
	if (state_report(&dat->merge.decoder.evidence, &text))
		add_warning(dat, buffer_text(&text));
	report_damage(dat);
}

static int dat_next(struct source *source, const struct event **out, struct error *err)
{
	struct dat_source *dat = (struct dat_source *)source;

	if (!dat->metadata.count && !dat->has_ended) {
		int rc = merge_next_run(&dat->merge, dat->until_ts, out, err);

		if (rc)
			return rc > 0 ? rc : error_wrap(err, rc, "cannot read %s", dat->name);
		dat->has_ended = true;
		report_totals(dat);
	}

	const struct reorder_slot *slot = reorder_buffer_take(&dat->metadata);

	if (slot)
		*out = &slot->event;
	return slot != NULL;
}

static double dat_progress(const struct source *source)
{
	const struct dat_source *dat = (const struct dat_source *)source;

	return MIN((double)read_ahead_bytes(dat->ahead) / (double)dat->file->size, 1);
}

static void dat_free(struct source *source)
{
	struct dat_source *dat = (struct dat_source *)source;

	read_ahead_free(dat->ahead);
	free(dat->inputs);
	merge_cleanup(&dat->merge);
	reorder_buffer_cleanup(&dat->metadata);
	tracefile_free(dat->file);
	free(dat->name);
	free(dat);
}

static const char *clock_of(const struct tracefile *file, const struct tracefile_stream *stream)
{
	const char *own = stream ? file->instances.items[stream->instance].clock : NULL;

	return own && *own ? own : file->clock ? file->clock : "";
}

static int check_clocks(struct dat_source *dat, struct error *err)
{
	const struct tracefile *file = dat->file;
	const char *clock = clock_of(file, file->streams.count ? file->streams.items : NULL);
	bool counts_ticks = strcmp(clock, "counter") == 0 || strcmp(clock, "uptime") == 0 ||
			    strcmp(clock, "x86-tsc") == 0 || strcmp(clock, "ppc-tb") == 0;

	if (counts_ticks && !file->tsc_multiplier) {
		error_describe(err, false, "its clock, %s, does not count nanoseconds", clock);
		return error_remedy(err, -ENOTSUP, "Record again with trace-cmd record -C mono.");
	}
	if (*clock)
		add_fact(dat, FACT_CLOCK, clock);
	ARRAY_EACH(stream, file->streams) {
		if (strcmp(clock_of(file, stream), clock) != 0) {
			add_warning(dat,
				    "The file's instances use different clocks, so their events "
				    "may be out of order. Record them with one clock.");
			break;
		}
	}
	return 0;
}

static void describe_machine(struct dat_source *dat)
{
	const struct tracefile *file = dat->file;
	char host[65], release[65], arch[65], text[32];

	if (file->uname && sscanf(file->uname, "%*s %64s %64s %64s", host, release, arch) == 3) {
		add_fact(dat, FACT_HOSTNAME, host);
		add_fact(dat, FACT_KERNEL, release);
		add_fact(dat, FACT_ARCH, arch);
		dat->merge.decoder.trusts_states = !slice_starts_with(slice_of(release), "4.1");
	}
	if (file->cpu_count) {
		snprintf(text, sizeof(text), "0-%u", file->cpu_count - 1);
		add_fact(dat, FACT_ONLINE_CPUS, file->cpu_count > 1 ? text : "0");
	}
	if (file->unix_offset_ns) {
		snprintf(text, sizeof(text), "%lld", (long long)file->unix_offset_ns);
		add_fact(dat, FACT_UNIX_OFFSET, text);
	}
	if (file->lost_events) {
		snprintf(text, sizeof(text), "%llu", (unsigned long long)file->lost_events);
		add_fact(dat, FACT_LOST_EVENTS, text);
	}
}

/* Some kernels from 4.14 to 4.19 store task states wrongly. A note has the release. */
static bool kernel_is_trusted(const struct note_queue *notes)
{
	static const char doubtful[] = FACT_KERNEL "\0004.1";

	return !notes->bytes.size ||
	       !memmem(notes->bytes.data, notes->bytes.size, doubtful, sizeof(doubtful) - 1);
}

static void describe_file(struct dat_source *dat)
{
	const struct tracefile *file = dat->file;

	add_fact(dat, FACT_FORMAT,
		 file->format_version ? "percept recording"
		 : file->version == 6 ? "trace.dat v6"
				      : "trace.dat v7");
	if (!file->format_version) {
		describe_machine(dat);
		return;
	}
	dat->merge.decoder.trusts_states = kernel_is_trusted(&dat->merge.notes);
	if (!file->has_end) {
		add_fact(dat, FACT_UNFINISHED, "1");
		if (file->checkpoint > 0)
			dat->until_ts = MIN(file->checkpoint, 1LL << 62);
	}
}

static int open_inputs(struct dat_source *dat, struct error *err)
{
	const struct tracefile *file = dat->file;
	struct merge *merge = &dat->merge;
	int rc = 0;

	merge->multiplier = file->tsc_multiplier;
	merge->shift = file->tsc_shift;
	merge->offset_ns = file->offset_ns;
	merge->decoder.big_endian = file->big_endian;
	merge->decoder.word_size = formats_word_size(file->header_page, file->long_size);
	merge->decoder.file = merge->samples.file = file;
	ARRAY_EACH(format, file->formats)
		formats_add(&merge->decoder.formats, format->text);
	dat->ahead = read_ahead_new(file);
	dat->inputs = mem_new(file->streams.count, sizeof(*dat->inputs));
	for (size_t i = 0; i < file->streams.count && rc == 0; i++) {
		const struct tracefile_stream *stream = &file->streams.items[i];
		struct file_input *own = &dat->inputs[i];

		own->source = dat;
		own->input = (struct merge_input){
			.cpu = stream->cpu,
			.instance = stream->instance,
			.holds_calls = file->format_version && stream->instance == TRACEFILE_CALLS,
			.fetch = fetch_pages,
			.context = own,
			.cursor.page_size = stream->page_size,
		};
		rc = merge_add_input(merge, &own->input, err);
	}
	return rc;
}

int dat_source_open(int fd, const char *name, struct source **out, struct error *err)
{
	static const struct source_format format = { dat_next, dat_progress, dat_free };
	struct dat_source *dat = mem_new(1, sizeof(*dat));
	AUTO(source) struct source *source = &dat->source;

	source->format = &format;
	dat->name = mem_string(name);
	dat->until_ts = INT64_MAX;

	int rc = tracefile_open(fd, &dat->file, err);

	if (rc == 0)
		rc = note_queue_read(&dat->merge.notes, dat->file, err);
	if (rc == 0)
		rc = check_clocks(dat, err);
	if (rc == 0)
		rc = open_inputs(dat, err);
	if (rc < 0)
		return error_wrap(err, rc, "cannot read %s", name);
	describe_file(dat);
	*out = MOVE(source);
	return 0;
}
