#include "analyzer/ingest/call_decoder.h"

#include <stdio.h>

#include "analyzer/ingest/allocator_calls.h"
#include "analyzer/ingest/call_jumps.h"
#include "analyzer/ingest/callers.h"
#include "common/base/array.h"
#include "common/base/cursor.h"
#include "common/base/idmap.h"
#include "common/callspec/where.h"

/* The kernel's return trampoline is at the start of a page, of at least this size. */
#define SMALLEST_PAGE 4096

struct value_field {
	enum value_type type;
	int offset;
	int address_offset; /* a str's */
};

/* Where both of a function's events say which stack they are on. */
struct stack_fields {
	int sp_offset;
	int goroutine_offset, top_offset; /* negative, except in Go */
};

struct function {
	char *name;
	uint32_t object, popped;
	uint64_t address;
	uint16_t entry_id;
	int ip_offset, from_offset;
	struct stack_fields entry_stack, return_stack;
	bool has_sites;
	int site_offset, to_offset;
	struct value_field args[SIGNATURE_MAX_ARGS], result;
	size_t arg_count;
	struct where *where;
	bool is_allocator;
	struct allocator allocator;
	int64_t min_bytes;
};

struct call_decoder {
	call_field_finder *find;
	void *context;
	ARRAY(struct function) functions;
	struct idmap by_id; /* to an index in `functions`, plus 1 */
	struct callers *callers;
	struct call_jumps jumps;
	struct allocator_calls allocations;
	int64_t entries, max_entries;
	bool has_stopped_allocations;
	struct buffer values;
};

struct call_decoder *call_decoder_new(call_field_finder *find, void *context)
{
	struct call_decoder *decoder = mem_new(1, sizeof(*decoder));

	decoder->find = find;
	decoder->context = context;
	decoder->callers = callers_new();
	decoder->allocations.callers = decoder->callers;
	decoder->max_entries = INT64_MAX;
	return decoder;
}

void call_decoder_free(struct call_decoder *decoder)
{
	if (!decoder)
		return;
	ARRAY_EACH(function, decoder->functions) {
		free(function->name);
		where_free(function->where);
	}
	free(decoder->functions.items);
	idmap_cleanup(&decoder->by_id);
	callers_free(decoder->callers);
	call_jumps_cleanup(&decoder->jumps);
	allocator_calls_cleanup(&decoder->allocations);
	buffer_cleanup(&decoder->values);
	free(decoder);
}

static struct value_field find_value(struct call_decoder *decoder, uint16_t id, const char *name,
				     enum value_type type)
{
	AUTO(mem) char *address_name = mem_printf("%s_at", name);

	return (struct value_field){ type, decoder->find(decoder->context, id, name),
				     decoder->find(decoder->context, id, address_name) };
}

static struct stack_fields find_stack(struct call_decoder *decoder, uint16_t id)
{
	return (struct stack_fields){ decoder->find(decoder->context, id, "sp"),
				      decoder->find(decoder->context, id, "goroutine"),
				      decoder->find(decoder->context, id, "stack_top") };
}

static bool add_function(struct call_decoder *decoder, const struct probe_note *note)
{
	uint16_t entry_id = note->function.entry_id, return_id = note->function.return_id;
	AUTO(where) struct where *where = NULL;
	struct signature signature;
	struct allocator allocator = { 0 };
	struct error ignored;

	if (idmap_get(&decoder->by_id, entry_id) || idmap_get(&decoder->by_id, return_id) ||
	    signature_parse(note->function.signature, &signature, &ignored) < 0 ||
	    (note->function.allocator &&
	     allocator_parse(note->function.allocator, &allocator, &ignored) < 0) ||
	    (*note->function.where && where_parse(note->function.where, &where, &ignored) < 0))
		return false;
	struct function *function = ARRAY_PUSH(decoder->functions);

	*function = (struct function){
		.name = mem_string(note->function.name),
		.object = note->object,
		.popped = note->function.popped,
		.address = note->function.address,
		.entry_id = entry_id,
		.ip_offset = decoder->find(decoder->context, entry_id, "__probe_ip"),
		.from_offset = decoder->find(decoder->context, entry_id, "from"),
		.entry_stack = find_stack(decoder, entry_id),
		.return_stack = find_stack(decoder, return_id),
		.has_sites = note->kind == PROBE_NOTE_FUNCTION_WITH_SITES,
		.site_offset = decoder->find(decoder->context, return_id, "site"),
		.to_offset = decoder->find(decoder->context, return_id, "to"),
		.result = find_value(decoder, return_id, "result", signature.result),
		.arg_count = signature.arg_count,
		.where = MOVE(where),
		.is_allocator = note->function.allocator != NULL,
		.allocator = allocator,
		.min_bytes = note->function.min_bytes,
	};
	for (size_t i = 0; i < signature.arg_count; i++) {
		AUTO(mem) char *name = mem_printf("arg%zu", i + 1);

		function->args[i] = find_value(decoder, entry_id, name, signature.args[i]);
	}
	idmap_put(&decoder->by_id, entry_id, decoder->functions.count);
	idmap_put(&decoder->by_id, return_id, decoder->functions.count);
	return true;
}

bool call_decoder_add_note(struct call_decoder *decoder, const struct note *note)
{
	struct probe_note probe;

	if (!probe_note_unpack(note, &probe))
		return false;
	if (probe.kind == PROBE_NOTE_FUNCTION || probe.kind == PROBE_NOTE_FUNCTION_WITH_SITES)
		return add_function(decoder, &probe);
	if (probe.kind == PROBE_NOTE_LIMIT)
		decoder->max_entries = probe.max_calls;
	else
		callers_add(decoder->callers, &probe);
	return true;
}

/* Moves to a field. A missing one, at a negative offset, is an overrun like any other. */
static struct cursor *seek(struct cursor *in, struct slice record, int offset)
{
	bool overrun = in->overrun;

	/* Probes are made only on little-endian machines. */
	*in = cursor_of(record, false);
	cursor_bytes(in, offset < 0 ? record.size + 1 : (size_t)offset);
	in->overrun |= overrun;
	return in;
}

static void add_value(struct buffer *out, struct cursor *in, struct slice record,
		      const struct value_field *field)
{
	seek(in, record, field->offset);
	if (field->type == VALUE_INT || field->type == VALUE_UINT) {
		value_add_number(out, field->type, cursor_u32(in));
	} else if (field->type != VALUE_STR) {
		value_add_number(out, field->type, cursor_u64(in));
	} else {
		uint16_t start = cursor_u16(in), size = cursor_u16(in);

		if (size)
			value_add_string(
				out, slice_until_nul(cursor_bytes(seek(in, record, start), size)));
		else if (cursor_u64(seek(in, record, field->address_offset)))
			buffer_add_text(out, VALUE_UNREADABLE);
		else
			buffer_add_text(out, VALUE_NULL);
	}
}

struct stack_place {
	uint64_t stack_pointer, goroutine;
};

static struct stack_place read_stack(struct cursor *in, struct slice record,
				     const struct stack_fields *fields)
{
	struct stack_place place = { cursor_u64(seek(in, record, fields->sp_offset)), 0 };

	if (fields->goroutine_offset >= 0) {
		place.goroutine = cursor_u64(seek(in, record, fields->goroutine_offset));
		place.stack_pointer -= cursor_u64(seek(in, record, fields->top_offset));
	}
	return place;
}

static int decode_entry(struct call_decoder *decoder, const struct function *function,
			struct slice record, struct event *event)
{
	struct cursor in = cursor_of(record, false);
	uint64_t bias = cursor_u64(seek(&in, record, function->ip_offset)) - function->address;
	uint64_t from = cursor_u64(seek(&in, record, function->from_offset));
	struct stack_place place = read_stack(&in, record, &function->entry_stack);

	for (size_t i = 0; i < function->arg_count; i++) {
		if (i)
			buffer_add_text(&decoder->values, VALUE_SEPARATOR);
		add_value(&decoder->values, &in, record, &function->args[i]);
	}
	if (in.overrun)
		return -EBADMSG;

	enum entry_cause cause =
		call_jumps_enter(&decoder->jumps, event->tid, function->entry_id,
				 (struct call_jump){ place.stack_pointer, function->address });

	if (function->has_sites && function->where)
		call_jumps_await(&decoder->jumps, event->tid, function->entry_id);
	if (cause == ENTRY_BY_LOOP || decoder->entries++ >= decoder->max_entries)
		return 0;
	const char *caller = callers_find(decoder->callers, function->object, bias, from);

	event->type = EVENT_CALL_ENTER;
	event->call = (__typeof__(event->call)){
		.function = slice_of(function->name),
		.caller = slice_of(caller),
		.values = buffer_slice(&decoder->values),
		.stack_pointer = place.stack_pointer,
		.goroutine = place.goroutine,
		.is_tail_call = cause == ENTRY_BY_TAIL_CALL ||
				(!function->has_sites && !caller && from % SMALLEST_PAGE == 0),
	};
	return 1;
}

static int decode_return(struct call_decoder *decoder, const struct function *function,
			 struct slice record, struct event *event)
{
	struct cursor in = cursor_of(record, false);
	struct stack_place place = read_stack(&in, record, &function->return_stack);
	struct call_jump jump = { .stack_pointer = place.stack_pointer };
	unsigned roles = SITE_RETURN;

	if (function->has_sites) {
		roles = cursor_u8(seek(&in, record, function->site_offset));
		jump.target = cursor_u64(seek(&in, record, function->to_offset));
	}
	if (function->result.type != VALUE_VOID)
		add_value(&decoder->values, &in, record, &function->result);
	if (in.overrun)
		return -EBADMSG;

	bool is_own = call_jumps_pass(&decoder->jumps, event->tid, function->entry_id, roles, jump);
	struct slice result = is_own ? buffer_slice(&decoder->values) : slice_of(NULL);

	if (is_own && !(roles & SITE_RETURN))
		return 0;
	event->type = EVENT_CALL_EXIT;
	event->call = (__typeof__(event->call)){
		.function = slice_of(function->name),
		.values = result,
		.stack_pointer = place.stack_pointer - function->popped,
		.goroutine = place.goroutine,
		.is_unfinished = !is_own,
		.is_rejected =
			is_own && function->where && !where_accepts_result(function->where, result),
	};
	return 1;
}

static uint64_t read_word(struct slice record, int offset)
{
	struct cursor in = cursor_of(record, false);

	return cursor_u64(seek(&in, record, offset));
}

static int decode_allocator_entry(struct call_decoder *decoder, const struct function *function,
				  struct slice record, struct event *event)
{
	struct event call = { .tid = event->tid };
	int rc = decode_entry(decoder, function, record, &call);

	if (rc == 0 && decoder->entries > decoder->max_entries &&
	    !decoder->has_stopped_allocations) {
		decoder->has_stopped_allocations = true;
		allocator_calls_forget(&decoder->allocations);
		event->type = EVENT_ALLOC_STOP;
		return 1;
	}
	if (rc <= 0)
		return rc;

	struct allocator_entry entry = {
		.function = function->name,
		.allocator = function->allocator,
		.min_bytes = function->min_bytes,
		.stack_pointer = call.call.stack_pointer,
		.is_tail_call = call.call.is_tail_call,
		.object = function->object,
		.bias = read_word(record, function->ip_offset) - function->address,
		.return_address = read_word(record, function->from_offset),
	};

	for (size_t i = 0; i < function->arg_count; i++)
		entry.args[i] = read_word(record, function->args[i].offset);
	return allocator_calls_enter(&decoder->allocations, &entry, event);
}

static int decode_allocator_return(struct call_decoder *decoder, const struct function *function,
				   struct slice record, struct event *event)
{
	struct event call = { .tid = event->tid };
	int rc = decode_return(decoder, function, record, &call);
	struct cursor in = cursor_of(record, false);
	unsigned roles = cursor_u8(seek(&in, record, function->site_offset));
	uint64_t to = read_word(record, function->to_offset);
	const struct allocator_return exit = {
		.function = function->name,
		.stack_pointer =
			read_word(record, function->return_stack.sp_offset) - function->popped,
		.result = read_word(record, function->result.offset),
		.is_unfinished = rc > 0 && call.call.is_unfinished,
	};

	if (rc)
		return rc < 0 ? rc : allocator_calls_return(&decoder->allocations, &exit, event);
	if (roles & SITE_JUMP)
		allocator_calls_jump(&decoder->allocations, event->tid, &exit);
	if (roles & SITE_STORE)
		return allocator_calls_store(&decoder->allocations, to, exit.result, event);
	return (roles & SITE_HANDOVER) &&
	       allocator_calls_hand_over(&decoder->allocations, &exit, to, event);
}

int call_decoder_decode(struct call_decoder *decoder, uint16_t id, struct slice record,
			struct event *event)
{
	uint32_t number = idmap_get(&decoder->by_id, id);

	if (!number)
		return 0;
	const struct function *function = &decoder->functions.items[number - 1];

	/* A uprobe runs with interrupts off, and its record's flags can read as an interrupt. */
	event->context = CONTEXT_TASK;
	buffer_truncate(&decoder->values, 0);
	if (function->is_allocator)
		return id == function->entry_id
			       ? decode_allocator_entry(decoder, function, record, event)
			       : decode_allocator_return(decoder, function, record, event);
	return id == function->entry_id ? decode_entry(decoder, function, record, event)
					: decode_return(decoder, function, record, event);
}

void call_decoder_note_loss(struct call_decoder *decoder)
{
	allocator_calls_forget(&decoder->allocations);
}

const struct allocator_calls *call_decoder_allocations(const struct call_decoder *decoder)
{
	return &decoder->allocations;
}
