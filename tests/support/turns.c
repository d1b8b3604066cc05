#include "tests/support/turns.h"

#include <stdio.h>
#include <sys/param.h>

#define TURN_NS 10000
#define LEAD_NS 2000
#define START_NS 1000000000
#define FIRST_TID 1000
#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"
#define COMMON                                                            \
	"format:\n" FIELD("unsigned short common_type", 0, 2)             \
		FIELD("unsigned char common_flags", 2, 1)                 \
			FIELD("unsigned char common_preempt_count", 3, 1) \
				FIELD("int common_pid", 4, 4) "\n"

const char *const turn_formats[TURN_FORMATS] = {
	"name: sched_switch\nID: 300\n" COMMON FIELD("char prev_comm[16]", 8, 16) FIELD(
		"pid_t prev_pid", 24, 4) FIELD("int prev_prio", 28, 4) FIELD("int prev_state", 32,
									     4)
		FIELD("char next_comm[16]", 36, 16) FIELD("pid_t next_pid", 52, 4) FIELD(
			"int next_prio", 56,
			4) "\nprint fmt: \"prev_pid=%d prev_state=%s next_pid=%d\", REC->prev_pid, "
			   "REC->prev_state ? __print_flags(REC->prev_state, \"|\", "
			   "{ 0x0001, \"S\" }, { 0x0002, \"D\" }) : \"R\", REC->next_pid\n",
	"name: sched_waking\nID: 301\n" COMMON FIELD("char comm[16]", 8, 16)
		FIELD("pid_t pid", 24, 4) FIELD("int prio", 28, 4)
			FIELD("int target_cpu", 32, 4) "\nprint fmt: \"pid=%d\", REC->pid\n",
};

static void add_name(struct encoder *out, int64_t tid)
{
	char name[16] = "";

	snprintf(name, sizeof(name), "task-%d", (int)(tid % 1000));
	encoder_bytes(out, (struct slice){ name, sizeof(name) });
}

static void add_head(struct encoder *out, uint32_t bytes, uint32_t delta_ns, int id, int64_t tid)
{
	encoder_number(out,
		       out->big_endian ? bytes / 4 << 27 | delta_ns : delta_ns << 5 | bytes / 4, 4);
	encoder_number(out, id, 2);
	encoder_number(out, 0, 2);
	encoder_number(out, tid, 4);
}

static void add_turn(const struct turns *turns, struct encoder *out, int64_t cpu, int64_t turn)
{
	int64_t first = FIRST_TID + cpu * turns->threads, tid = first + turn % turns->threads,
		next = first + (turn + 1) % turns->threads;
	const int64_t waking[] = { next, 120, cpu }, leaving[] = { tid, 120, 1 };

	add_head(out, 36, TURN_NS - LEAD_NS, 301, tid);
	add_name(out, next);
	for (size_t i = 0; i < 3; i++)
		encoder_number(out, waking[i], 4);
	add_head(out, 60, LEAD_NS, 300, tid);
	add_name(out, tid);
	for (size_t i = 0; i < 3; i++)
		encoder_number(out, leaving[i], 4);
	add_name(out, next);
	encoder_number(out, next, 4);
	encoder_number(out, 120, 4);
}

int64_t turns_per_page(const struct turns *turns)
{
	return (int64_t)(turns->page_size - 8 - turns->word) / (40 + 64);
}

void turns_add_page(const struct turns *turns, struct encoder *out, int64_t cpu, int64_t page)
{
	int64_t first = page * turns_per_page(turns),
		end = MIN(first + turns_per_page(turns), turns->switches);
	size_t start = out->bytes.size;

	encoder_number(out, START_NS + cpu + first * TURN_NS, 8);
	encoder_number(out, (end - first) * (40 + 64), turns->word);
	for (int64_t turn = first; turn < end; turn++)
		add_turn(turns, out, cpu, turn);
	while (out->bytes.size < start + turns->page_size)
		buffer_add_char(&out->bytes, 0);
}
