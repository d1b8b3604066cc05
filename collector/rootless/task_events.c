#include "collector/rootless/task_events.h"

#include <sched.h>

#define NAME_BYTES 16

enum event_id {
	ID_SWITCH = 1,
	ID_FORK,
	ID_EXEC,
	ID_RENAME,
	ID_EXIT,
};

struct record {
	uint16_t id;
	uint8_t flags, preempt_count;
	int32_t writer_tid;
	int32_t tid;
	union {
		int32_t values[2];
		char name[NAME_BYTES];
	};
};

#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"

/* clang-format off */
static const char common_fields[] =
	FIELD("unsigned short common_type", 0, 2) FIELD("unsigned char common_flags", 2, 1)
	FIELD("unsigned char common_preempt_count", 3, 1) FIELD("int common_pid", 4, 4);

static const struct format {
	const char *name;
	size_t size; /* of its part of a struct record */
	const char *fields, *print;
} formats[] = {
	[ID_SWITCH] = { "perf_switch", 20,
		FIELD("int prev_pid", 8, 4) FIELD("int next_pid", 12, 4) FIELD("int prev_state", 16, 4),
		"\"prev_pid=%d prev_state=%s next_pid=%d\", REC->prev_pid, REC->prev_state ? "
		"__print_flags(REC->prev_state, \"|\", { 0x1, \"S\" }, { 0x2, \"X\" }) : \"R\", "
		"REC->next_pid" },
	[ID_FORK] = { "task_newtask", 16, FIELD("int pid", 8, 4) FIELD("int clone_flags", 12, 4),
		"\"pid=%d clone_flags=%x\", REC->pid, REC->clone_flags" },
	[ID_EXEC] = { "sched_process_exec", 16, FIELD("int pid", 8, 4) FIELD("int old_pid", 12, 4),
		"\"pid=%d old_pid=%d\", REC->pid, REC->old_pid" },
	[ID_RENAME] = { "task_rename", 28, FIELD("int pid", 8, 4) FIELD("char newcomm[16]", 12, 16),
		"\"pid=%d newcomm=%s\", REC->pid, REC->newcomm" },
	[ID_EXIT] = { "sched_process_exit", 12, FIELD("int pid", 8, 4), "\"pid=%d\", REC->pid" },
};
/* clang-format on */

void task_events_add_formats(struct journal *journal)
{
	for (enum event_id id = ID_SWITCH; id <= ID_EXIT; id++) {
		AUTO(buffer) struct buffer text = { 0 };

		buffer_printf(&text, "percept%cname: %s\nID: %d\nformat:\n%s\n%s\nprint fmt: %s\n",
			      '\0', formats[id].name, id, common_fields, formats[id].fields,
			      formats[id].print);
		journal_add(journal,
			    &(struct piece){ .kind = PIECE_FORMAT, .bytes = buffer_slice(&text) });
	}
}

static void add(struct page_writer *cpu, int64_t ts, enum event_id id, struct record record)
{
	record.id = id;
	page_writer_add(cpu, ts, (struct slice){ (const char *)&record, formats[id].size });
}

void task_events_switch_in(struct page_writer *cpu, int64_t ts, int32_t tid)
{
	add(cpu, ts, ID_SWITCH, (struct record){ .values = { tid } });
}

void task_events_switch_out(struct page_writer *cpu, int64_t ts, int32_t tid, enum departure how)
{
	add(cpu, ts, ID_SWITCH,
	    (struct record){ .writer_tid = tid, .tid = tid, .values = { 0, (int32_t)how } });
}

void task_events_fork(struct page_writer *cpu, int64_t ts, int32_t parent_tid, int32_t tid,
		      bool is_thread)
{
	add(cpu, ts, ID_FORK,
	    (struct record){ .writer_tid = parent_tid,
			     .tid = tid,
			     .values = { is_thread ? CLONE_THREAD : 0 } });
}

void task_events_exec(struct page_writer *cpu, int64_t ts, int32_t old_tid, int32_t tid)
{
	add(cpu, ts, ID_EXEC,
	    (struct record){ .writer_tid = tid, .tid = tid, .values = { old_tid } });
}

void task_events_rename(struct page_writer *cpu, int64_t ts, int32_t writer_tid, int32_t tid,
			const char *name)
{
	struct record record = { .writer_tid = writer_tid, .tid = tid, .name = "" };

	memcpy(record.name, name, strnlen(name, NAME_BYTES - 1));
	add(cpu, ts, ID_RENAME, record);
}

void task_events_exit(struct page_writer *cpu, int64_t ts, int32_t tid)
{
	add(cpu, ts, ID_EXIT, (struct record){ .writer_tid = tid, .tid = tid });
}
