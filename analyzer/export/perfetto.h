/* The field numbers of Perfetto's protos/perfetto/trace/, and the parts of the export. */
#pragma once

#include "analyzer/export/export.h"
#include "analyzer/export/protobuf.h"
#include "analyzer/export/task_names.h"

enum {
	TRACE_PACKET = 1
};
enum {
	PACKET_FTRACE_EVENTS = 1,
	PACKET_PROCESS_TREE = 2,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_SYSTEM_INFO = 45,
	PACKET_TRACK_DESCRIPTOR = 60,
};
enum {
	SYSTEM_UTSNAME = 1
};
enum {
	UTSNAME_SYSNAME = 1,
	UTSNAME_RELEASE = 3
};
enum {
	TREE_PROCESS = 1,
	TREE_THREAD = 2
};
enum {
	PROCESS_PID = 1,
	PROCESS_PPID = 2,
	PROCESS_CMDLINE = 3
};
enum {
	THREAD_TID = 1,
	THREAD_NAME = 2,
	THREAD_TGID = 3
};
enum {
	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_THREAD = 4,
	TRACK_PARENT = 5
};
enum {
	TRACK_THREAD_PID = 1,
	TRACK_THREAD_TID = 2
};
enum {
	SLICE_ANNOTATION = 4,
	SLICE_TYPE = 9,
	SLICE_TRACK = 11,
	SLICE_NAME = 23
};
enum {
	TYPE_BEGIN = 1,
	TYPE_END = 2,
	TYPE_INSTANT = 3
};
enum {
	ANNOTATION_INTEGER = 4,
	ANNOTATION_TEXT = 6,
	ANNOTATION_NAME = 10
};
enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2
};
enum {
	FTRACE_TIMESTAMP = 1,
	FTRACE_PID = 2,
	FTRACE_SWITCH = 4,
	FTRACE_WAKING = 20,
	FTRACE_NEW_TASK = 235
};
enum {
	SWITCH_PREV_COMM = 1,
	SWITCH_PREV_PID,
	SWITCH_PREV_PRIO,
	SWITCH_PREV_STATE,
	SWITCH_NEXT_COMM,
	SWITCH_NEXT_PID,
	SWITCH_NEXT_PRIO
};
enum {
	WAKING_COMM = 1,
	WAKING_PID,
	WAKING_PRIO,
	WAKING_SUCCESS,
	WAKING_TARGET_CPU
};
enum {
	NEW_TASK_PID = 1,
	NEW_TASK_COMM,
	NEW_TASK_CLONE_FLAGS
};

/* Writes the focus's switches and wake-ups as packets of ftrace events. */
int perfetto_write_schedule(struct store *store, const struct task_names *names, FILE *stream,
			    struct error *err);
