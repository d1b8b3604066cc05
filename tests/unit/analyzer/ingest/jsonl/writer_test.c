#include "analyzer/ingest/jsonl/writer.h"

#include "analyzer/ingest/jsonl/fields.h"
#include "analyzer/ingest/source.h"
#include "tests/unit/analyzer/ingest/events.h"

static void a_line_leaves_out_what_is_not_known(void)
{
	struct event event = { 5,
			       EVENT_WAKING,
			       CONTEXT_HARDIRQ,
			       EVENT_UNKNOWN,
			       EVENT_UNKNOWN,
			       2,
			       .wake = { 9, EVENT_UNKNOWN, BYTES("c\xff\0old") } };
	AUTO(buffer) struct buffer line = { 0 };

	jsonl_add_event(&line, 3, &event);
	ASSERT_TEXT(line.data,
		    "{\"v\":1,\"seq\":3,\"type\":\"waking\",\"ts\":5,\"cpu\":2,\"tid\":null,"
		    "\"context\":\"hardirq\",\"target_tid\":9,\"name_hex\":\"63ff\"}\n");
}

static void fill(struct event *event, const struct field *field, uint64_t *seed)
{
	static const struct slice texts[] = { { "plain", 6 }, { "\"é\\\n", 6 }, { "a\xff\0b", 5 } };
	static const struct event_frame frames[] = {
		{ { "f<a>", 4 }, { "/x\xff", 3 }, { "\"é\n", 4 }, 12, true, 0 },
		{ .function = { "a\0b", 3 } },
		{ .module = { "[jit]", 5 }, .line = INT32_MAX },
	};

	for (; field->key; field++) {
		const struct slice *text = &texts[random_below(seed, LENGTH_OF(texts))];

		if (field_is_numeric(field)) {
			/* The reader takes the extremes of 64 bits for an overflow. */
			int64_t low = MAX(field->min, INT64_MIN + 1),
				high = MIN(field->max, INT64_MAX - 1);

			field_set_number(field, event, random_below(seed, 2) ? low : high);
		} else if (field->kind == FIELD_FRAMES) {
			event->stack.functions = texts;
			event->stack.count = text - texts;
		} else if (field->kind == FIELD_USER_FRAMES) {
			event->sample.frames = frames;
			event->sample.count = random_below(seed, LENGTH_OF(frames) + 1);
		} else {
			field_set_text(field, event, *text);
		}
	}
}

static void expect_same_frames(const struct event_sample *actual,
			       const struct event_sample *expected)
{
	CU_ASSERT_FATAL(actual->count == expected->count);
	for (size_t i = 0; i < actual->count; i++) {
		ASSERT_BYTES(actual->frames[i].function, expected->frames[i].function);
		ASSERT_BYTES(actual->frames[i].module, expected->frames[i].module);
		ASSERT_BYTES(actual->frames[i].file, expected->frames[i].file);
		ASSERT_INT(actual->frames[i].line, expected->frames[i].line);
		ASSERT_INT(actual->frames[i].is_inlined, expected->frames[i].is_inlined);
	}
}

static void expect_same(const struct field *field, const struct event *actual,
			const struct event *expected)
{
	for (; field->key; field++) {
		if (field_is_numeric(field)) {
			ASSERT_INT(field_get_number(field, actual),
				   field_get_number(field, expected));
		} else if (field->kind == FIELD_FRAMES) {
			CU_ASSERT_FATAL(actual->stack.count == expected->stack.count);
			for (size_t i = 0; i < actual->stack.count; i++)
				ASSERT_BYTES(actual->stack.functions[i],
					     expected->stack.functions[i]);
		} else if (field->kind == FIELD_USER_FRAMES) {
			expect_same_frames(&actual->sample, &expected->sample);
		} else {
			ASSERT_BYTES(field_get_text(field, actual),
				     field_get_text(field, expected));
		}
	}
}

static void every_field_of_every_type_is_read_back(void)
{
	for (uint64_t round = 0, seed = 8; round < 10 * EVENT_TYPE_COUNT; round++) {
		struct event event;
		const struct line_type *type = &line_types[round % EVENT_TYPE_COUNT];
		AUTO(buffer) struct buffer line = { 0 };
		const struct event *back;
		struct error err;

		memset(&event, 0, sizeof(event));
		event.type = type - line_types;
		fill(&event, type->common, &seed);
		fill(&event, type->fields, &seed);
		jsonl_add_event(&line, 0, &event);

		AUTO(fd) int fd = memory_file(buffer_slice(&line));
		AUTO(source) struct source *source = NULL;

		if (source_open(fd, line.data, &source, &err) < 0 ||
		    source_next(source, &back, &err) < 0) {
			ASSERT_TEXT(err.text, "");
			return;
		}
		ASSERT_INT(back->type, event.type);
		expect_same(type->common, back, &event);
		expect_same(type->fields, back, &event);
	}
}

SUITE("jsonl_writer", TEST(a_line_leaves_out_what_is_not_known),
      TEST(every_field_of_every_type_is_read_back));
