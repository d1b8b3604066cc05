#include "analyzer/ingest/dat/merge.h"

#include "analyzer/ingest/dat/note_event.h"
#include "analyzer/ingest/dat/usual_record.h"

#define LATEST_TS (1LL << 62)

void merge_cleanup(struct merge *merge)
{
	decoder_cleanup(&merge->decoder);
	note_queue_cleanup(&merge->notes);
	sample_reader_cleanup(&merge->samples);
	free(merge->inputs.items);
	free(merge->tournament.nodes);
}

static int by_cpu(const void *left, const void *right)
{
	const struct merge_input *a = *(struct merge_input *const *)left,
				 *b = *(struct merge_input *const *)right;

	return COMPARE(a->cpu, b->cpu) ?: COMPARE(a->instance, b->instance);
}

static inline int64_t time_of(const struct merge_input *input)
{
	return input->is_queued ? input->ts : TOURNAMENT_NEVER;
}

static void begin_tournament(struct merge *merge)
{
	ARRAY_SORT(merge->inputs, by_cpu);
	tournament_reset(&merge->tournament, merge->inputs.count);
	ARRAY_EACH(input, merge->inputs) {
		(*input)->player = input - merge->inputs.items;
		tournament_enter(&merge->tournament, (*input)->player, time_of(*input));
	}
	tournament_start(&merge->tournament);
	merge->has_begun = true;
}

/* The input with the earliest record, or NULL. */
static struct merge_input *first_input(struct merge *merge)
{
	if (unlikely(!merge->has_begun))
		begin_tournament(merge);

	const struct entrant *winner = merge->tournament.nodes;

	return winner->ts == TOURNAMENT_NEVER ? NULL : merge->inputs.items[winner->player];
}

static inline void set_time(struct merge *merge, struct merge_input *input)
{
	uint64_t ticks = input->cursor.ts;

	/* A loss is reported where it begins, so that the model knows of it while it lasts. */
	if (unlikely(input->cursor.lost) && input->ts)
		return;
	if (unlikely(merge->multiplier)) {
		uint64_t low = (ticks & UINT32_MAX) * merge->multiplier;
		uint64_t high = (ticks >> 32) * merge->multiplier;
		unsigned shift = MIN(merge->shift, 32);

		ticks = (low >> shift) + (high << (32 - shift));
	}

	int64_t ts = (int64_t)(ticks + (uint64_t)merge->offset_ns);

	if (unlikely(ts < input->ts || ts > LATEST_TS))
		merge->steps_back++;
	else
		input->ts = ts;
}

/* 1: the input has a record, or a loss at its end. 0: it has run out. */
static int refill(struct merge *merge, struct merge_input *input, struct error *err)
{
	for (;;) {
		struct slice pages;
		int rc = input->fetch(input, &pages, err);

		if (rc == -EBADMSG) {
			page_cursor_add_loss(&input->cursor, EVENT_UNKNOWN);
			continue;
		}
		if (rc <= 0) {
			input->has_record = false;
			return rc < 0 ? rc : input->cursor.lost != 0;
		}
		page_cursor_load(&input->cursor, pages);
		if (page_cursor_next(&input->cursor)) {
			input->has_record = true;
			set_time(merge, input);
			return 1;
		}
	}
}

/* Moves on from the record that was last given out; its input is the tournament's winner. */
static inline int advance(struct merge *merge, struct error *err)
{
	struct merge_input *input = MOVE(merge->last);

	if (input->has_record && page_cursor_next(&input->cursor)) {
		set_time(merge, input);
	} else {
		int rc = refill(merge, input, err);

		if (rc < 0)
			return rc;
		input->is_queued = rc > 0;
	}
	tournament_replay(&merge->tournament, input->player, time_of(input));
	return 0;
}

int merge_add_input(struct merge *merge, struct merge_input *input, struct error *err)
{
	int rc = merge->last ? advance(merge, err) : 0;

	if (rc < 0 || input->is_queued)
		return rc;
	input->cursor.word_size = merge->decoder.word_size;
	input->cursor.big_endian = merge->decoder.big_endian;
	rc = refill(merge, input, err);
	if (rc <= 0)
		return rc;
	input->is_queued = true;
	if (!input->is_listed)
		*ARRAY_PUSH(merge->inputs) = input;
	input->is_listed = true;
	merge->has_begun = false;
	return 0;
}

static void report_loss(struct merge *merge, struct merge_input *input)
{
	struct event *event = &merge->event;

	event->type = EVENT_LOST;
	event->context = CONTEXT_UNKNOWN;
	event->tid = event->pid = EVENT_UNKNOWN;
	event->lost.count = input->cursor.lost;
	if (input->holds_calls) {
		if (merge->decoder.calls)
			call_decoder_note_loss(merge->decoder.calls);
		event->type = EVENT_ANOMALY;
		event->cpu = EVENT_NO_CPU;
		event->count.name = slice_of(ANOMALY_CALL_EVENTS_LOST);
		event->count.count = MAX(input->cursor.lost, 1);
	}
	input->cursor.lost = 0;
	if (input->has_record) {
		set_time(merge, input);
		tournament_replay(&merge->tournament, input->player, input->ts);
	} else {
		merge->last = input;
	}
}

static bool take_note(struct merge *merge)
{
	struct note note;

	note_queue_take(&merge->notes, &note);
	if (note.kind == NOTE_PROBE)
		decoder_add_probe(&merge->decoder, &note);
	if (note.kind == NOTE_LATE_NAME)
		sample_reader_add_late_name(&merge->samples, &note);
	note.ts = merge->latest_ts = MAX(note.ts, merge->latest_ts);
	return note_to_event(&note, &merge->event);
}

/* The earliest time of all that is merged in beside the records. take_run() relies on it too. */
static inline int64_t next_interruption_ts(const struct merge *merge)
{
	return MIN(note_queue_next_ts(&merge->notes), merge->sample_ts);
}

/* 1: merge->event is the first note or sample up to `until_ts`. 0: there is none. */
static int take_note_or_sample(struct merge *merge, int64_t until_ts, struct error *err)
{
	for (;;) {
		int64_t note_ts = note_queue_next_ts(&merge->notes);
		int rc = sample_reader_peek(&merge->samples, &merge->sample_ts, err);

		if (rc < 0 || MIN(note_ts, merge->sample_ts) > until_ts)
			return rc;
		if (note_ts <= merge->sample_ts) {
			if (take_note(merge))
				return 1;
		} else if (sample_reader_take(&merge->samples, &merge->event)) {
			merge->event.ts = merge->latest_ts =
				MAX(merge->sample_ts, merge->latest_ts);
			return 1;
		}
	}
}

int merge_next(struct merge *merge, int64_t until_ts, const struct event **out, struct error *err)
{
	int rc = merge->last ? advance(merge, err) : 0;

	if (unlikely(rc < 0))
		return rc;

	struct merge_input *input = first_input(merge);
	int64_t record_ts = input ? input->ts : INT64_MAX;

	*out = &merge->event;
	until_ts = MIN(until_ts, LATEST_TS);
	if (unlikely(next_interruption_ts(merge) <= MIN(record_ts, until_ts))) {
		rc = take_note_or_sample(merge, MIN(record_ts, until_ts), err);
		if (rc)
			return rc;
	}
	if (!input || record_ts > until_ts)
		return 0;
	merge->event.ts = merge->latest_ts = MAX(record_ts, merge->latest_ts);
	merge->event.cpu = (int32_t)input->cpu;
	if (unlikely(input->cursor.lost)) {
		report_loss(merge, input);
		return 1;
	}
	decoder_decode(&merge->decoder, input->instance, input->cursor.record, &merge->event);
	merge->last = input;
	return 1;
}

/*
 * Fills merge->run with the usual records that come next, up to a note, a loss or the end of an
 * input's pages. So nothing is fetched meanwhile, and all that they borrow stays in place.
 */
static FLATTEN size_t take_run(struct merge *merge, int64_t until_ts)
{
	struct merge_input *input = merge->last;
	struct event *event = merge->run;
	int64_t latest_ts = merge->latest_ts;
	int64_t stop_ts = MIN(MIN(until_ts, LATEST_TS) + 1, next_interruption_ts(merge));

	if (!input || !input->has_record)
		return 0;
	for (; event < merge->run + MERGE_MAX_RUN && page_cursor_next(&input->cursor); event++) {
		set_time(merge, input);

		size_t winner = tournament_replay(&merge->tournament, input->player, input->ts);

		/* With a branch, the CPU can go on along one input before it knows the winner. */
		if (unlikely(winner != input->player))
			input = merge->inputs.items[winner];
		if (unlikely(input->cursor.lost || input->ts >= stop_ts ||
			     !usual_record_decode(&merge->decoder, input->instance,
						  input->cursor.record, event))) {
			input = NULL;
			break;
		}
		event->ts = latest_ts = MAX(input->ts, latest_ts);
		event->cpu = (int32_t)input->cpu;
	}
	merge->last = input;
	merge->latest_ts = latest_ts;
	return event - merge->run;
}

int merge_next_run(struct merge *merge, int64_t until_ts, const struct event **out,
		   struct error *err)
{
	size_t count = take_run(merge, until_ts);

	if (!count)
		return merge_next(merge, until_ts, out, err);
	*out = merge->run;
	return (int)count;
}
