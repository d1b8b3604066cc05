/* Where each event's fields lie, by name, from the file's own formats. */
#pragma once

#include "analyzer/ingest/thief_events.h"
#include "common/base/array.h"
#include "common/base/error.h"

#define FORMAT_MAX_FIELDS 7

/* The layouts that are decoded. The decoder takes fields by their index in formats.c. */
enum record_kind {
	RECORD_OTHER,
	RECORD_SWITCH,
	RECORD_WAKE,
	RECORD_MIGRATE,
	RECORD_NEW_TASK,
	RECORD_FORK,
	RECORD_EXEC,
	RECORD_NAMED,
	RECORD_EXIT_GROUP,
	RECORD_EXIT_THREAD,
	RECORD_SIGNAL_SENT,
	RECORD_SIGNAL_TAKEN,
	RECORD_IRQ,
	RECORD_BARE,
	RECORD_TIMER,
	RECORD_THIEF, /* all that it tells is in its name */
	RECORD_BLOCK,
	RECORD_CPU_IDLE,
	RECORD_HOTPLUG,
	RECORD_CGROUP,
	RECORD_STACK,
	RECORD_PRINT,
};

enum field_place {
	FIELD_ABSENT,
	FIELD_FIXED,
	FIELD_TAIL,	/* from its offset to the record's end */
	FIELD_LOCATED,	/* __data_loc: a word holds its offset and size */
	FIELD_RELATIVE, /* __rel_loc: the same, counted from that word's end */
};

struct field {
	uint16_t offset, size;
	uint8_t place; /* enum field_place */
};

struct record_format {
	char *name;
	char *text;
	enum record_kind kind;
	enum event_type type;
	const struct thief_event *thief; /* of RECORD_THIEF */
	bool is_unusable;  /* it is of a kind that we decode, but lacks a field that we need */
	uint32_t min_size; /* a shorter record lacks some of the fields */
	struct field fields[FORMAT_MAX_FIELDS];
	int64_t count;		 /* records so far */
	uint32_t instance;	 /* the first instance that had such a record, plus 1 */
	uint32_t usual_instance; /* the same if usual_record.h can decode its records; else 0 */
};

/* A zeroed one is empty. */
struct formats {
	ARRAY(struct record_format *) by_id; /* NULL for an id with no format */
	struct field common_flags, common_pid;
	char state_letters[32]; /* sched_switch's letter for each bit of prev_state, or 0 */
};

void formats_cleanup(struct formats *formats);
/* Takes an event's `format` file. One with no name or id is ignored. */
void formats_add(struct formats *formats, const char *text);
/* Finds any field of any event. Its place is FIELD_ABSENT if there is none. */
struct field formats_find_field(const struct formats *formats, uint16_t id, const char *name);

/* The size of the kernel's long, from events/header_page; `fallback` if that does not tell. */
uint8_t formats_word_size(const char *header_page, uint8_t fallback);
