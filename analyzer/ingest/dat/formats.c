#include "analyzer/ingest/dat/formats.h"

#include <event-parse.h>
#include <stdio.h>

#include "common/base/buffer.h"

#define MAX_FIELD_LINES 256

static const struct known_event {
	const char *name;
	enum record_kind kind;
	enum event_type type;
	unsigned needed; /* how many of the first fields it must have */
	const char *fields[FORMAT_MAX_FIELDS];
} known_events[] = {
	/* clang-format off */
	{ "sched_switch", RECORD_SWITCH, EVENT_SWITCH, 3,
	  { "prev_pid", "next_pid", "prev_state", "prev_prio", "next_prio", "prev_comm", "next_comm" } },
	{ "perf_switch", RECORD_SWITCH, EVENT_SWITCH, 3, { "prev_pid", "next_pid", "prev_state" } },
	{ "sched_waking", RECORD_WAKE, EVENT_WAKING, 1, { "pid", "target_cpu", "comm", "success" } },
	{ "sched_wakeup", RECORD_WAKE, EVENT_WAKEUP, 1, { "pid", "target_cpu", "comm", "success" } },
	{ "sched_wakeup_new", RECORD_WAKE, EVENT_WAKEUP_NEW, 1, { "pid", "target_cpu", "comm" } },
	{ "sched_migrate_task", RECORD_MIGRATE, EVENT_MIGRATE, 3, { "pid", "orig_cpu", "dest_cpu" } },
	{ "task_newtask", RECORD_NEW_TASK, EVENT_FORK, 2, { "pid", "clone_flags", "comm" } },
	{ "sched_process_fork", RECORD_FORK, EVENT_FORK, 2, { "parent_pid", "child_pid", "child_comm" } },
	{ "sched_process_exec", RECORD_EXEC, EVENT_EXEC, 1, { "pid", "old_pid", "filename" } },
	{ "task_rename", RECORD_NAMED, EVENT_RENAME, 1, { "newcomm", "pid" } },
	{ "sched_process_exit", RECORD_NAMED, EVENT_EXIT, 0, { "comm", "pid" } },
	{ "sys_enter_exit_group", RECORD_EXIT_GROUP, EVENT_EXIT_CALL, 1, { "error_code" } },
	{ "sys_enter_exit", RECORD_EXIT_THREAD, EVENT_EXIT_CALL, 1, { "error_code" } },
	{ "signal_generate", RECORD_SIGNAL_SENT, EVENT_SIGNAL_SENT, 2, { "sig", "pid", "result" } },
	{ "signal_deliver", RECORD_SIGNAL_TAKEN, EVENT_SIGNAL_TAKEN, 2, { "sig", "sa_handler" } },
	{ "irq_handler_entry", RECORD_IRQ, EVENT_IRQ_ENTER, 1, { "irq", "name" } },
	{ "irq_handler_exit", RECORD_IRQ, EVENT_IRQ_EXIT, 1, { "irq" } },
	{ "softirq_raise", RECORD_IRQ, EVENT_SOFTIRQ_RAISE, 1, { "vec" } },
	{ "softirq_entry", RECORD_IRQ, EVENT_SOFTIRQ_ENTER, 1, { "vec" } },
	{ "softirq_exit", RECORD_IRQ, EVENT_SOFTIRQ_EXIT, 1, { "vec" } },
	{ "hrtimer_start", RECORD_TIMER, EVENT_TIMER_SET, 3, { "hrtimer", "softexpires", "expires" } },
	{ "hrtimer_expire_entry", RECORD_TIMER, EVENT_TIMER_ENTER, 0, { "hrtimer", "now" } },
	{ "hrtimer_expire_exit", RECORD_BARE, EVENT_TIMER_EXIT, 0, { NULL } },
	{ "timer_expire_entry", RECORD_TIMER, EVENT_TIMER_ENTER, 0, { NULL } },
	{ "timer_expire_exit", RECORD_BARE, EVENT_TIMER_EXIT, 0, { NULL } },
	{ "block_rq_issue", RECORD_BLOCK, EVENT_BLOCK_ISSUE, 3, { "dev", "sector", "nr_sector", "rwbs" } },
	{ "block_rq_complete", RECORD_BLOCK, EVENT_BLOCK_COMPLETE, 3,
	  { "dev", "sector", "nr_sector", "rwbs", "error", "errors" } },
	{ "cpu_idle", RECORD_CPU_IDLE, EVENT_CPU_IDLE, 2, { "state", "cpu_id" } },
	{ "cpuhp_enter", RECORD_HOTPLUG, EVENT_CPU_ONLINE, 2, { "cpu", "target" } },
	{ "cgroup_attach_task", RECORD_CGROUP, EVENT_CGROUP, 2, { "pid", "dst_path" } },
	{ "mark_victim", RECORD_NAMED, EVENT_OOM_KILL, 0, { "comm", "pid" } },
	{ "kernel_stack", RECORD_STACK, EVENT_STACK, 1, { "caller", "size" } },
	{ "print", RECORD_PRINT, EVENT_MARK, 1, { "buf" } },
	/* clang-format on */
};

/* A format as libtraceevent has parsed it. */
struct parsed {
	struct tep_handle *tep;
	struct tep_event *event; /* NULL if it could not be */
};

static void parsed_cleanup(struct parsed *parsed)
{
	tep_free(parsed->tep);
}

/* Only lines of the shape that the kernel writes reach the library, which trusts its input. */
static bool is_plain_field(const char *line)
{
	static const char pattern[] =
		"\tfield:%128[][A-Za-z0-9_ *];\toffset:%*5[0-9];\tsize:%*5[0-9];%n";
	char declaration[129];
	int end = 0;

	if (sscanf(line, pattern, declaration, &end) != 1 || !end)
		return false;

	const char *open = strchr(declaration, '['), *close = strchr(declaration, ']');

	if (!strchr(declaration, ' ') || declaration[0] == '*' || open == declaration)
		return false;
	if (open || close) {
		if (!open || close < open || strchr(open + 1, '[') || strchr(close + 1, ']'))
			return false;
	}
	return !line[end] || strcmp(line + end, "\tsigned:0;") == 0 ||
	       strcmp(line + end, "\tsigned:1;") == 0;
}

/* The print format is left out: it is a C expression, slow to parse and of no use here. */
static struct parsed parse(const char *text)
{
	AUTO(buffer) struct buffer fields = { 0 };
	struct parsed parsed = { .tep = tep_alloc() };
	unsigned lines = 0;

	buffer_add_text(&fields, "name: event\nID: 1\nformat:\n"
				 "\tfield:int first;\toffset:0;\tsize:4;\tsigned:1;\n\n");
	for (const char *at = text; *at && lines < MAX_FIELD_LINES; at += *at == '\n') {
		size_t size = strcspn(at, "\n");
		AUTO(mem) char *line = mem_copy(at, size);

		if (is_plain_field(line)) {
			buffer_printf(&fields, "%s\n", line);
			lines++;
		}
		at += size;
	}
	buffer_add_text(&fields, "\nprint fmt: \"\"\n");
	if (parsed.tep)
		tep_parse_format(parsed.tep, &parsed.event, fields.data, fields.size, "percept");
	return parsed;
}

static struct field field_of(const struct parsed *parsed, const char *name)
{
	const struct tep_format_field *found =
		parsed->event ? tep_find_field(parsed->event, name) : NULL;

	if (!found || (unsigned)found->offset > UINT16_MAX || (unsigned)found->size > UINT16_MAX)
		return (struct field){ 0 };

	struct field field = { found->offset, found->size, FIELD_FIXED };

	if (found->flags & TEP_FIELD_IS_DYNAMIC) {
		field.place = found->flags & TEP_FIELD_IS_RELATIVE ? FIELD_RELATIVE : FIELD_LOCATED;
		field.size = 4;
	} else if (!field.size || strcmp(name, "caller") == 0) {
		/* A stack is declared with 8 frames, and has as many as it likes. */
		field.place = FIELD_TAIL;
		field.size = 0;
	}
	return field;
}

/* The print format lists the states as: { 0x0001, "S" }, { 0x0002, "D" } */
static void read_state_letters(struct formats *formats, const char *text)
{
	const char *at = strstr(text, "print fmt:");

	while (at && (at = strchr(at, '{'))) {
		char *end, letter;
		unsigned long bit = strtoul(++at, &end, 0);

		if (__builtin_popcountl(bit) == 1 && bit <= UINT32_MAX &&
		    sscanf(end, " , \"%c\"", &letter) == 1)
			formats->state_letters[__builtin_ctzl(bit)] = letter;
	}
}

static void describe(struct formats *formats, struct record_format *format,
		     const struct known_event *known)
{
	AUTO(parsed) struct parsed parsed = parse(format->text);

	for (unsigned i = 0; i < FORMAT_MAX_FIELDS && known->fields[i]; i++) {
		struct field field = format->fields[i] = field_of(&parsed, known->fields[i]);

		format->min_size = MAX(format->min_size, (uint32_t)field.offset + field.size);
		format->is_unusable |= i < known->needed && field.place == FIELD_ABSENT;
	}
	if (format->is_unusable)
		return;
	format->kind = known->kind;
	format->type = known->type;
	if (known->kind == RECORD_SWITCH)
		read_state_letters(formats, format->text);
	if (formats->common_pid.place == FIELD_ABSENT) {
		formats->common_pid = field_of(&parsed, "common_pid");
		formats->common_flags = field_of(&parsed, "common_flags");
	}
}

void formats_add(struct formats *formats, const char *text)
{
	char name[128], digits[6];

	if (sscanf(text, "name: %127s ID: %5[0-9]", name, digits) != 2)
		return;

	unsigned long id = strtoul(digits, NULL, 10);

	if (id > UINT16_MAX)
		return;
	while (formats->by_id.count <= id)
		*ARRAY_PUSH(formats->by_id) = NULL;
	if (formats->by_id.items[id])
		return;

	struct record_format *format = formats->by_id.items[id] = mem_new(1, sizeof(*format));

	format->name = mem_string(name);
	format->text = mem_string(text);
	for (size_t i = 0; i < LENGTH_OF(known_events); i++)
		if (strcmp(name, known_events[i].name) == 0)
			describe(formats, format, &known_events[i]);

	format->thief = thief_event_find(slice_of(name));
	if (format->thief)
		describe(
			formats, format,
			&(struct known_event){ .kind = RECORD_THIEF, .type = format->thief->type });
}

struct field formats_find_field(const struct formats *formats, uint16_t id, const char *name)
{
	if (id >= formats->by_id.count || !formats->by_id.items[id])
		return (struct field){ 0 };

	AUTO(parsed) struct parsed parsed = parse(formats->by_id.items[id]->text);

	return field_of(&parsed, name);
}

uint8_t formats_word_size(const char *header_page, uint8_t fallback)
{
	const char *commit = header_page ? strstr(header_page, "commit;") : NULL;
	char size;

	if (commit && sscanf(commit, "commit; offset:8; size:%c;", &size) == 1 &&
	    (size == '4' || size == '8'))
		return size - '0';
	return fallback == 4 ? 4 : 8;
}

void formats_cleanup(struct formats *formats)
{
	ARRAY_EACH(format, formats->by_id) {
		if (*format) {
			free((*format)->name);
			free((*format)->text);
		}
		free(*format);
	}
	free(formats->by_id.items);
}
