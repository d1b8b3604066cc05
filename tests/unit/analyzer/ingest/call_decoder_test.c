#include "analyzer/ingest/call_decoder.h"

#include <stddef.h>

#include "common/tracefile/probe_note.h"
#include "tests/unit/analyzer/ingest/events.h"

#define ENTRY_ID 20
#define RETURN_ID 21

/* Serves as the record of both events. The result lies where the first argument does. */
struct record {
	uint64_t ip, from, sp, text_address;
	int64_t number;
	uint16_t text_start, text_size;
	char text[4];
};

static int find_field(UNUSED void *context, UNUSED uint16_t id, const char *name)
{
	static const struct {
		const char *name;
		int offset;
	} fields[] = {
		{ "__probe_ip", offsetof(struct record, ip) },
		{ "from", offsetof(struct record, from) },
		{ "sp", offsetof(struct record, sp) },
		{ "arg1", offsetof(struct record, number) },
		{ "arg2", offsetof(struct record, text_start) },
		{ "arg2_at", offsetof(struct record, text_address) },
		{ "result", offsetof(struct record, number) },
	};

	for (size_t i = 0; i < LENGTH_OF(fields); i++)
		if (strcmp(name, fields[i].name) == 0)
			return fields[i].offset;
	return -1;
}

static bool add(struct call_decoder *decoder, struct probe_note probe)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	struct note note = probe_note_pack(&probe, &bytes);

	return call_decoder_add_note(decoder, &note);
}

static bool add_function(struct call_decoder *decoder, const char *signature, const char *where)
{
	return add(decoder, (struct probe_note){ PROBE_NOTE_FUNCTION,
						 .function = { ENTRY_ID, RETURN_ID, 0x100, 8,
							       "handle", signature, where } });
}

static int decode(struct call_decoder *decoder, uint16_t id, const struct record *record,
		  struct event *event)
{
	return call_decoder_decode(decoder, id,
				   (struct slice){ (const char *)record, sizeof(*record) }, event);
}

static void an_entry_has_its_caller_and_its_arguments(void)
{
	AUTO(call_decoder) struct call_decoder *decoder = call_decoder_new(find_field, NULL);
	struct record record = { 0x7100, 0x7208, 96, 0x999, -3, offsetof(struct record, text),
				 4,	 "GET" };
	struct event event = { 0 };

	CU_ASSERT(add_function(decoder, "(int,str)", ""));
	CU_ASSERT(add(decoder, (struct probe_note){ PROBE_NOTE_SYMBOLS,
						    .symbols = BYTES("200 10 serve\0") }));
	ASSERT_INT(decode(decoder, ENTRY_ID, &record, &event), 1);
	ASSERT_EVENT(&event, "call_enter function:handle stack_pointer:96 span:false caller:serve "
			     "args:-3, \"GET\" tail_call:false");
	record.text_size = 0;
	record.from = 0x7fff000; /* the kernel's trampoline */
	decode(decoder, ENTRY_ID, &record, &event);
	ASSERT_EVENT(
		&event,
		"call_enter function:handle stack_pointer:96 span:false args:-3, ? tail_call:true");
	record.text_address = 0;
	decode(decoder, ENTRY_ID, &record, &event);
	ASSERT_SLICE(event.call.values, "-3, NULL");
	record.text_size = 5;
	ASSERT_INT(decode(decoder, ENTRY_ID, &record, &event), -EBADMSG);
}

static void a_return_has_its_entrys_stack_pointer_and_is_tested(void)
{
	AUTO(call_decoder) struct call_decoder *decoder = call_decoder_new(find_field, NULL);
	struct event event = { 0 };

	CU_ASSERT(add_function(decoder, ":long", "result < 0"));
	ASSERT_INT(decode(decoder, RETURN_ID, &(struct record){ .sp = 104, .number = -1 }, &event),
		   1);
	ASSERT_EVENT(
		&event,
		"call_exit function:handle stack_pointer:96 span:false result:-1 rejected:false");
	decode(decoder, RETURN_ID, &(struct record){ .sp = 104, .number = 1 }, &event);
	CU_ASSERT(event.call.is_rejected);
	ASSERT_INT(call_decoder_decode(decoder, RETURN_ID, slice_of("short"), &event), -EBADMSG);
}

static void bad_notes_and_calls_past_the_limit_are_left_out(void)
{
	AUTO(call_decoder) struct call_decoder *decoder = call_decoder_new(find_field, NULL);
	struct record record = { 0 };
	struct event event = { 0 };

	CU_ASSERT_FALSE(add_function(decoder, "(float)", ""));
	CU_ASSERT_FALSE(add_function(decoder, "", "result <"));
	CU_ASSERT_FALSE(call_decoder_add_note(decoder, &(struct note){ .kind = NOTE_PROBE }));
	ASSERT_INT(decode(decoder, ENTRY_ID, &record, &event), 0);
	CU_ASSERT(add_function(decoder, "", ""));
	CU_ASSERT_FALSE(add_function(decoder, "", ""));
	CU_ASSERT(add(decoder, (struct probe_note){ PROBE_NOTE_LIMIT, .max_calls = 1 }));
	ASSERT_INT(decode(decoder, ENTRY_ID, &record, &event), 1);
	ASSERT_INT(decode(decoder, ENTRY_ID, &record, &event), 0);
}

SUITE("call_decoder", TEST(an_entry_has_its_caller_and_its_arguments),
      TEST(a_return_has_its_entrys_stack_pointer_and_is_tested),
      TEST(bad_notes_and_calls_past_the_limit_are_left_out));
