/* The JSON Lines format as a table, which drives its reader and its writer. See docs/jsonl.md. */
#pragma once

#include <stddef.h>

#include "analyzer/ingest/event.h"

#define JSONL_VERSION 1
/* After a key, it says that the value is bytes in hexadecimal. */
#define JSONL_HEX_SUFFIX "_hex"
/* The types of the lines that open and close an export. They are no events. */
#define JSONL_SESSION_START "session_start"
#define JSONL_SESSION_END "session_end"

enum field_kind {
	/* Held as numbers. */
	FIELD_NUMBER,
	FIELD_BITS, /* `max` is the mask of the bits from `shift` up */
	FIELD_BOOL,
	FIELD_WORD, /* one of `words` */
	/* Held as slices. */
	FIELD_NAME, /* ends at its first NUL */
	FIELD_TEXT,
	FIELD_OPTIONAL_TEXT, /* absent differs from empty */
	FIELD_ARGUMENTS,     /* an array of strings, held with a NUL after each */
	FIELD_FRAMES,	     /* an array of strings, held in event.stack */
	FIELD_USER_FRAMES,   /* an array of objects, held in event.sample */
};

/* What a line means by leaving a field out. */
enum field_absence {
	ABSENT_FALLBACK, /* the field's `fallback`, or no text */
	ABSENT_REFUSED,
	ABSENT_SELF, /* the event's own tid */
	ABSENT_CPU,  /* the event's own CPU */
};

struct field {
	const char *key;
	enum field_kind kind;
	size_t offset, size; /* in struct event */
	enum field_absence absence;
	int64_t fallback;
	int64_t min, max;
	bool nullable;
	int64_t null_value; /* what null stands for */
	int shift;
	const char *const *words; /* by value, from `min` to `max` */
};

#define JSONL_MAX_FIELDS 11

struct line_type {
	const char *name;
	const char *kernel_name;    /* what it counts as in event_count; NULL for nothing */
	const struct field *common; /* cpu, tid, pid and context, as this type has them */
	struct field fields[JSONL_MAX_FIELDS];
};

/* Both lists of fields end with a NULL key. */
extern const struct line_type line_types[EVENT_TYPE_COUNT];

static inline bool field_is_numeric(const struct field *field)
{
	return field->kind <= FIELD_WORD;
}

int64_t field_get_number(const struct field *field, const struct event *event);
void field_set_number(const struct field *field, struct event *event, int64_t value);
struct slice field_get_text(const struct field *field, const struct event *event);
void field_set_text(const struct field *field, struct event *event, struct slice text);
