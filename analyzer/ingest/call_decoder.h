/* Turns the records of percept's uprobes into call events, with the help of NOTE_PROBE. */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/cleanup.h"
#include "common/tracefile/note.h"

struct allocator_calls;
struct call_decoder;

/* Where the field `name` lies in records of the event `id`, by its format; negative if nowhere. */
typedef int call_field_finder(void *context, uint16_t id, const char *name);

/* `find` is called only from call_decoder_add_note(). */
struct call_decoder *call_decoder_new(call_field_finder *find, void *context);
void call_decoder_free(struct call_decoder *decoder);
DEFINE_AUTO(call_decoder)

/* Takes each NOTE_PROBE, and copies what it needs. False for one that it cannot use. */
bool call_decoder_add_note(struct call_decoder *decoder, const struct note *note);

/*
 * Takes records whole, from common_type on, in time order, and with the event's tid set. For the
 * start or the end of a call it sets the event's type and .call, valid until the next record, and
 * yields 1. Otherwise the event is left alone: 0 for another record or one past --max-calls,
 * -EBADMSG for a damaged one. An allocator's calls give the events of allocations instead.
 */
int call_decoder_decode(struct call_decoder *decoder, uint16_t id, struct slice record,
			struct event *event);
/* Says that records are missing before the next. */
void call_decoder_note_loss(struct call_decoder *decoder);
/* For its counts of the calls that could not be followed. */
const struct allocator_calls *call_decoder_allocations(const struct call_decoder *decoder);
