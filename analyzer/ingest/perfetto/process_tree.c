#include "analyzer/ingest/perfetto/process_tree.h"

#include "analyzer/ingest/perfetto/fields.h"
#include "common/base/buffer.h"
#include "common/base/interner.h"
#include "common/base/protobuf_reader.h"

#define KTHREADD_PID 2

enum entry_kind {
	ENTRY_BEGIN, /* a birth or an exec */
	ENTRY_TRACK,
	ENTRY_THREAD,
	ENTRY_PROCESS,
	ENTRY_EXIT,
};

struct entry {
	int64_t ts;
	int32_t tid;
	int32_t pid;   /* a thread's process, or a process's parent */
	uint32_t text; /* a thread's name or a process's arguments, in `texts`; or 0 */
	uint8_t kind;
	bool is_told; /* its arguments have been passed on */
};

struct process_tree {
	ARRAY(struct entry) entries; /* by tid and time, once all are added */
	struct interner texts;
	bool has_tree_threads, has_switch;
	struct idmap described; /* by tid: the live threads that have been looked up */
};

struct process_tree *process_tree_new(void)
{
	return mem_new(1, sizeof(struct process_tree));
}

void process_tree_free(struct process_tree *tree)
{
	if (!tree)
		return;
	free(tree->entries.items);
	interner_cleanup(&tree->texts);
	idmap_cleanup(&tree->described);
	free(tree);
}

static void add(struct process_tree *tree, struct entry entry, struct slice text)
{
	if (entry.tid <= 0)
		return;
	text.size = MIN(text.size, PROCESS_TREE_MAX_ARGUMENT_BYTES);
	entry.text = text.size ? interner_add(&tree->texts, text) : 0;
	*ARRAY_PUSH(tree->entries) = entry;
}

static int32_t id_in(struct slice message, uint32_t number)
{
	int32_t id = (int32_t)protobuf_find(message, number).integer;

	return id > 0 ? id : EVENT_UNKNOWN;
}

static void add_process(struct process_tree *tree, struct slice process, int64_t ts)
{
	AUTO(buffer) struct buffer arguments = { 0 };
	struct protobuf_field field;

	for (struct slice rest = process; protobuf_next(&rest, &field);) {
		if (field.number != PROCESS_CMDLINE ||
		    arguments.size >= PROCESS_TREE_MAX_ARGUMENT_BYTES)
			continue;
		buffer_add(&arguments, field.bytes.data,
			   MIN(field.bytes.size, PROCESS_TREE_MAX_ARGUMENT_BYTES));
		buffer_add_char(&arguments, '\0');
	}
	add(tree,
	    (struct entry){ ts, id_in(process, PROCESS_PID), id_in(process, PROCESS_PPID),
			    .kind = ENTRY_PROCESS },
	    arguments.size > 1 ? buffer_slice(&arguments) : slice_of(""));
}

void process_tree_add(struct process_tree *tree, struct slice message, int64_t boot_ts)
{
	struct protobuf_field field;

	while (protobuf_next(&message, &field)) {
		if (field.number == TREE_PROCESS)
			add_process(tree, field.bytes, boot_ts);
		if (field.number != TREE_THREAD)
			continue;
		tree->has_tree_threads = true;
		add(tree,
		    (struct entry){ boot_ts, id_in(field.bytes, THREAD_TID),
				    id_in(field.bytes, THREAD_TGID), .kind = ENTRY_THREAD },
		    protobuf_find(field.bytes, THREAD_NAME).bytes);
	}
}

void process_tree_add_track(struct process_tree *tree, struct slice track)
{
	struct slice thread = protobuf_find(track, TRACK_THREAD).bytes;

	add(tree,
	    (struct entry){ PROCESS_TREE_NO_TS, id_in(thread, TRACK_THREAD_TID),
			    id_in(thread, TRACK_THREAD_PID), .kind = ENTRY_TRACK },
	    slice_of(""));
}

/* The thread whose new life the event begins, or 0. */
static int32_t beginning_tid(const struct event *event)
{
	if (event->type == EVENT_FORK)
		return event->fork.child_tid;
	return event->type == EVENT_EXEC ? event->exec.tid : 0;
}

void process_tree_add_event(struct process_tree *tree, const struct event *event)
{
	if (event->type == EVENT_EXIT)
		add(tree, (struct entry){ event->ts, event->named.tid, .kind = ENTRY_EXIT },
		    slice_of(""));
	else if (beginning_tid(event))
		add(tree, (struct entry){ event->ts, beginning_tid(event), .kind = ENTRY_BEGIN },
		    slice_of(""));
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->tid != b->tid)
		return COMPARE(a->tid, b->tid);
	if (a->ts != b->ts)
		return COMPARE(a->ts, b->ts);
	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->text, b->text);
}

static bool is_boundary(const struct entry *entry)
{
	return entry->kind == ENTRY_BEGIN || entry->kind == ENTRY_EXIT;
}

void process_tree_finish(struct process_tree *tree, int64_t boot_offset_ns)
{
	ARRAY_EACH(entry, tree->entries)
		if (!is_boundary(entry) && entry->ts != PROCESS_TREE_NO_TS &&
		    __builtin_sub_overflow(entry->ts, boot_offset_ns, &entry->ts))
			entry->ts = PROCESS_TREE_NO_TS;
	ARRAY_SORT(tree->entries, compare_entries);
}

/* The index of the first entry after the tid's last boundary up to `ts`. */
static size_t start_of_life(const struct process_tree *tree, int32_t tid, int64_t ts)
{
	const struct entry *entries = tree->entries.items;
	size_t low = 0, high = tree->entries.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (entries[middle].tid < tid ||
		    (entries[middle].tid == tid && entries[middle].ts <= ts))
			low = middle + 1;
		else
			high = middle;
	}
	while (low && entries[low - 1].tid == tid && !is_boundary(&entries[low - 1]))
		low--;
	return low;
}

/* The last reading of that kind in the life that the tid has at `ts`, or NULL. */
static struct entry *find(const struct process_tree *tree, int32_t tid, int64_t ts,
			  enum entry_kind kind)
{
	struct entry *found = NULL;
	bool has_exited = false;

	for (size_t at = start_of_life(tree, tid, ts); at < tree->entries.count; at++) {
		struct entry *entry = &tree->entries.items[at];

		if (entry->tid != tid || entry->kind == ENTRY_BEGIN)
			break;
		has_exited |= entry->kind == ENTRY_EXIT;
		if (entry->kind == kind && (entry->ts == PROCESS_TREE_NO_TS ? !found : !has_exited))
			found = entry;
	}
	return found;
}

/*
 * scxtop names threads only in track descriptors. Other writers' may have the ids of a pid
 * namespace, so they count only in a trace whose trees have no threads.
 */
static const struct entry *find_thread(const struct process_tree *tree, int32_t tid, int64_t ts)
{
	return find(tree, tid, ts, tree->has_tree_threads ? ENTRY_THREAD : ENTRY_TRACK);
}

static int32_t find_pid(const struct process_tree *tree, int32_t tid, int64_t ts)
{
	const struct entry *thread = find_thread(tree, tid, ts);

	return find(tree, tid, ts, ENTRY_PROCESS) ? tid : thread ? thread->pid : EVENT_UNKNOWN;
}

static struct slice text_of(const struct process_tree *tree, const struct entry *entry)
{
	return entry && entry->text ? tree->texts.texts.items[entry->text - 1] : slice_of("");
}

static int describe(struct process_tree *tree, int32_t tid, int64_t ts, struct event *out)
{
	if (tid <= 0 || idmap_get(&tree->described, (uint32_t)tid))
		return 0;
	idmap_put(&tree->described, (uint32_t)tid, 1);
	int32_t pid = find_pid(tree, tid, ts);

	if (pid == EVENT_UNKNOWN)
		return 0;
	struct entry *process = find(tree, pid, ts, ENTRY_PROCESS);
	bool is_kernel = process && (pid == KTHREADD_PID || process->pid == KTHREADD_PID);

	out[0] = out[1] = (struct event){
		.ts = ts, .tid = EVENT_UNKNOWN, .pid = EVENT_UNKNOWN, .cpu = EVENT_NO_CPU
	};
	out[0].type = EVENT_TASK;
	out[0].task = (__typeof__(out->task)){ .tid = tid,
					       .pid = pid,
					       .parent_pid = process ? process->pid : EVENT_UNKNOWN,
					       .cpu = EVENT_NO_CPU,
					       .priority = EVENT_NO_PRIORITY,
					       .is_kernel = is_kernel,
					       .name = text_of(tree, find_thread(tree, tid, ts)) };
	/* A kernel thread's command line is only its name. */
	if (!process || !process->text || process->is_told || is_kernel)
		return 1;
	process->is_told = true;
	out[1].type = EVENT_ARGV;
	out[1].argv.pid = pid;
	out[1].argv.arguments = text_of(tree, process);
	return 2;
}

int process_tree_describe(struct process_tree *tree, const struct event *event, struct event *out)
{
	int32_t running = event->tid, other = beginning_tid(event);

	if (other)
		idmap_remove(&tree->described, (uint32_t)other);
	if (event->type >= EVENT_WAKING && event->type <= EVENT_WAKEUP_NEW)
		other = event->wake.tid;
	if (event->type == EVENT_SWITCH) {
		tree->has_switch = true;
		other = event->sched_switch.next_tid;
		/* To describe a thread after its last switch would bring it back. */
		if (event->sched_switch.prev_state >= TASK_ZOMBIE) {
			idmap_remove(&tree->described, (uint32_t)running);
			running = 0;
		}
	}
	/* Until it has seen a switch, the model takes no thread to be on a CPU. */
	int count = tree->has_switch ? describe(tree, running, event->ts, out) : 0;

	return count + describe(tree, other, event->ts, out + count);
}
