/*
 * What the sampler and the unwinder say to each other, over a stream socket. Both are this program,
 * so a message is a plain struct, followed by `size` more bytes. Descriptors travel beside the
 * stream, in order, and none arrives later than the message that has it.
 */
#pragma once

#include <sys/stat.h>

#include "common/base/hash.h"
#include "common/symbols/registers.h"
#include "common/tracefile/sample.h"

#define CALL_NAME_BYTES 32
#define OPERATION_BYTES 8

enum message_kind {
	MESSAGE_MAP, /* .map; the bytes are the path. Without a descriptor, an earlier one holds. */
	MESSAGE_FORK,	 /* .parent_pid, whose maps the process starts with */
	MESSAGE_FORGET,	 /* the process has ended, or has replaced its maps */
	MESSAGE_JIT_MAP, /* the descriptor is the process's perf-PID.map */
	MESSAGE_SAMPLE,	 /* .sample; the bytes are its object's name, and then its stack */
	/*
	 * Files that no process maps any more may be closed: their descriptors will come again.
	 * Lasting ones stay open, unless .ends_lasting.
	 */
	MESSAGE_END_OF_BATCH,
	MESSAGE_FLUSH, /* .wants_fresh; it is answered with all that is pending, and REPLY_FLUSHED
			*/
};

struct map_message {
	uint64_t start, length, offset;
	uint64_t key;	  /* the same for each map of one file */
	uint64_t version; /* with a descriptor, which may be of a copy: see file_version() */
	bool is_file, is_copy, is_lasting;
};

/* Differs once the file has been written to, or replaced. */
static inline uint64_t file_version(const struct stat *status)
{
	const uint64_t facts[] = { status->st_dev, status->st_ino, status->st_size,
				   status->st_mtim.tv_sec, status->st_mtim.tv_nsec };

	return hash_bytes(facts, sizeof(facts));
}

struct sample_message {
	int64_t ts, period_ns;
	int32_t tid;
	unsigned flags; /* enum sample_flag */
	struct registers registers;
	char call[CALL_NAME_BYTES], operation[OPERATION_BYTES];
	bool may_be_in_call; /* although that has no name, as when the process was gone */
	enum sample_object object_kind;
	uint64_t futex;	      /* its address, which the unwinder names */
	uint32_t object_size; /* with its NUL, or 0 */
};

struct message {
	enum message_kind kind;
	uint32_t size;
	int32_t pid;
	bool has_fd;
	union {
		struct map_message map;
		int32_t parent_pid;
		struct sample_message sample;
		bool wants_fresh, ends_lasting;
	};
};

enum reply_kind {
	REPLY_SAMPLES,	  /* a chunk for tracefile_add_samples() */
	REPLY_LATE_NAMES, /* notes of the kind NOTE_LATE_NAME */
	REPLY_FLUSHED,
};

#define REPLY_MAX_BYTES (16 << 20)
/* The most descriptors that one sendmsg() carries. */
#define MESSAGE_MAX_FDS 64

struct reply {
	uint32_t kind, size;
};
