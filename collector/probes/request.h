/* What the user asks to trace: one --func with its --sig and --where, or a function of --alloc. */
#pragma once

#include <stdint.h>

#include "common/base/array.h"
#include "common/base/buffer.h"
#include "common/base/error.h"

/* How many functions may be traced at once. */
#define PROBES_MAX_FUNCTIONS 128
/* The rate guard's default, in calls of one function per second. */
#define PROBES_DEFAULT_MAX_RATE 25000

struct probe_request {
	char *binary; /* an absolute path */
	char *pattern;
	char *signature, *where; /* may be empty */
	char *allocator;	 /* its kind (common/callspec/allocator.h); NULL for a --func */
	int64_t min_bytes;	 /* of the allocator's blocks that count */
};

/* A zeroed one traces nothing, and has no guards. */
struct probe_settings {
	ARRAY(struct probe_request) requests;
	int64_t max_calls; /* 0: no limit */
	int64_t max_rate;  /* 0: no limit */
	bool has_allocators;
	int64_t alloc_min_bytes;
};

void probe_settings_cleanup(struct probe_settings *settings);

/* Adds "BINARY:SYMBOL". A bare SYMBOL is looked for in `program`, unless that is NULL. */
int probe_settings_add(struct probe_settings *settings, const char *text, const char *program,
		       struct error *err);

/* Checks the signature, and the condition against it. */
int probe_request_check(const struct probe_request *request, struct error *err);

/* The requests as bytes for the control socket, and back. */
void probe_settings_pack(const struct probe_settings *settings, struct buffer *out);
int probe_settings_unpack(struct probe_settings *settings, struct slice bytes, struct error *err);
