/* A private tracefs instance on the mono clock. The kernel stops it if this process dies. */
#pragma once

#include "common/tracefile/marker.h"
#include "common/tracefile/writer.h"

/* The oldest kernel that the tests boot. */
#define OLDEST_LINUX_MAJOR 5
#define OLDEST_LINUX_MINOR 10
#define OLDEST_LINUX_REMEDY "Use Linux 5.10 or later."

struct instance {
	struct tracefs_instance *tracefs;
	int free_buffer, tracing_on, marker; /* descriptors */
	int lock;	      /* held while this is GROUP_INSTANCE, which outlives the recording */
	int64_t buffer_bytes; /* for each CPU */
	int64_t wake_bytes;   /* at which a poll on a CPU should return */
	struct tracefile_header header;
};

struct instance_counts {
	int64_t events, lost;
};

/*
 * The instance starts with tracing off. A poll on a CPU returns when `wake_bytes` are waiting
 * there, or at the latest a quarter of the buffer.
 */
int instance_new(const char *name, int64_t buffer_bytes, int64_t wake_bytes, struct instance **out,
		 struct error *err);
/* Closes the instance. The watchdog removes it from tracefs. */
void instance_free(struct instance *instance);
DEFINE_AUTO(instance)

/* A size of buffer that suits this machine. */
int64_t instance_default_buffer_bytes(void);

int instance_append(struct instance *instance, const char *file, const char *value,
		    struct error *err);
int instance_set(struct instance *instance, const char *file, const char *value, struct error *err);
/* Replaces `out` with the bytes of a PIECE_FORMAT. False if the kernel lacks the event. */
bool instance_read_format(const struct instance *instance, const char *system, const char *event,
			  struct buffer *out);
/* Writes one of an event's files, such as `enable`. */
bool instance_set_event(struct instance *instance, const char *system, const char *event,
			const char *file, const char *value);
/*
 * Whether a `stacktrace` trigger would write to this instance. Call it before any event is
 * enabled, as it may empty the buffer.
 */
bool instance_takes_stacks(struct instance *instance);
void instance_set_tracing(struct instance *instance, bool on);
int instance_mark(struct instance *instance, const struct marker *marker, struct error *err);
/* A non-blocking descriptor for one CPU's pages, or -1. */
int instance_open_cpu(const struct instance *instance, unsigned cpu);
/* Totals so far, from the kernel's own counters. */
struct instance_counts instance_count(const struct instance *instance);
