#include "analyzer/ingest/task_state.h"

#include "analyzer/ingest/text/pattern.h"
#include "common/base/compiler.h"
#include "common/base/units.h"

enum {
	/* In both layouts. */
	BIT_S = 0x1,
	BIT_D = 0x2,
	BIT_STOPPED = 0x4,
	BIT_TRACED = 0x8,
	/* Since Linux 4.14. */
	NEW_DEAD = 0x10,
	NEW_ZOMBIE = 0x20,
	NEW_PARKED = 0x40,
	NEW_IDLE = 0x80,
	NEW_PREEMPTED = 0x100,
	/* Before. The bit for preemption is the one after the last, from 0x200 to 0x1000. */
	OLD_DEAD = 0x40,
	OLD_KILLABLE = 0x80,
	OLD_WAKING = 0x100,
	OLD_PARKED = 0x200,
	OLD_NO_LOAD = 0x400,

	VALUE_MASK = 0xffff,
	/* The notation. With neither OLD nor NEW, the value's layout is in doubt. */
	CODE_OLD = 1 << 16,
	CODE_NEW = 1 << 17,
	CODE_SHORT = 1 << 18,
};

static bool parse_letters(struct slice text, const char *letters, uint32_t *value)
{
	*value = 0;
	for (size_t i = 0; i < text.size; i++) {
		char c = text.data[i];
		uint32_t bit = 0;

		if (c == 'R' || c == '|')
			continue;
		while (letters[bit] && letters[bit] != c)
			bit++;
		if (!letters[bit])
			return false;
		*value |= 1U << bit;
	}
	return true;
}

bool state_parse(struct slice text, bool short_form, uint32_t *code)
{
	union capture value;

	if (!text.size)
		return false;
	if (is_digit(text.data[0])) {
		if (!pattern_match(text, "%d", &value) || (uint64_t)value.number > VALUE_MASK)
			return false;
		*code = (uint32_t)value.number;
	} else if (short_form && parse_letters(text, "SDTtZXxW", code)) {
		*code |= CODE_SHORT;
	} else if (parse_letters(text, "SDTtXZPI+", code)) {
		*code |= CODE_NEW | (short_form ? CODE_SHORT : 0);
	} else if (parse_letters(text, "SDTtZXxKWPNn+", code)) {
		*code |= CODE_OLD;
	} else {
		return false;
	}
	return true;
}

static bool is_kernel_worker(struct slice name)
{
	return slice_starts_with(name, "kworker/") || slice_starts_with(name, "rcu_");
}

/* Only threads that are bound to a CPU park, and they are named for it: "cpuhp/3". */
static bool can_park(struct slice name)
{
	while (name.size && is_digit(name.data[name.size - 1]))
		name.size--;
	return name.size && name.data[name.size - 1] == '/';
}

void state_observe(struct state_evidence *evidence, uint32_t code, const struct event *event)
{
	uint32_t value = code & VALUE_MASK;
	bool idle = event->sched_switch.prev_tid == 0;
	bool was_faulty = evidence->shifted || evidence->indexed;

	/* A kernel that shifts never stores 0, but the short form prints preemption as 0. */
	if (!value && (idle || !(code & CODE_SHORT)))
		evidence->unshifted = true;
	else if (value == BIT_S && idle && !evidence->unshifted && !evidence->indexed)
		evidence->shifted = true;
	/* No task is in two of these states at once, and kernel threads cannot be traced. */
	if (!evidence->shifted &&
	    (value == 3 || (value >= 5 && value <= 7) ||
	     (value == BIT_TRACED && is_kernel_worker(event->sched_switch.prev_name))))
		evidence->indexed = true;
	if (!was_faulty && (evidence->shifted || evidence->indexed))
		evidence->decoded_too_early = evidence->decoded;

	if (value == NEW_DEAD || value == NEW_ZOMBIE || value == NEW_IDLE)
		evidence->new_layout = true;
	else if (value >= OLD_PARKED || value == (BIT_D | OLD_KILLABLE))
		evidence->old_layout = true;
	if ((code & CODE_SHORT) && (code & CODE_NEW))
		evidence->has_new_letters = true;
}

/* In the order of the kernel's task_state_array. */
static enum task_state state_at(uint32_t index)
{
	static const enum task_state states[] = {
		TASK_RUNNABLE, TASK_SLEEPING, TASK_BLOCKED, TASK_STOPPED, TASK_TRACED,
		TASK_DEAD,     TASK_ZOMBIE,   TASK_PARKED,  TASK_IDLE,
	};

	return index < LENGTH_OF(states) ? states[index] : TASK_NOT_KNOWN;
}

static enum task_state decode_new(uint32_t value)
{
	return value & NEW_PREEMPTED ? TASK_PREEMPTED : state_at(__builtin_ffs((int)value));
}

static enum task_state decode_shifted(uint32_t value, struct slice name)
{
	/* Shifted, the bit for idle falls on the bit for preemption. */
	if (!value || value == NEW_PREEMPTED)
		return is_kernel_worker(name) ? TASK_IDLE : TASK_PREEMPTED;
	return decode_new(value >> 1);
}

static enum task_state decode_old(uint32_t value, struct slice name)
{
	if (value & OLD_DEAD)
		return TASK_DEAD;
	if ((value & BIT_D) && (value & OLD_NO_LOAD))
		return TASK_IDLE;
	if (value == OLD_PARKED && can_park(name))
		return TASK_PARKED;
	if (value >= OLD_PARKED)
		return TASK_PREEMPTED;
	if (value & (OLD_DEAD - 1))
		return state_at(__builtin_ffs((int)value));
	/* It went to sleep, and another CPU has already begun to wake it. */
	return value == OLD_WAKING ? TASK_SLEEPING : value ? TASK_NOT_KNOWN : TASK_RUNNABLE;
}

static bool is_old_layout(const struct state_evidence *evidence, uint32_t code, struct slice name)
{
	uint32_t value = code & VALUE_MASK;

	if (code & (CODE_OLD | CODE_NEW))
		return code & CODE_OLD;
	if (value == OLD_DEAD)
		return !evidence->new_layout && (evidence->old_layout || !can_park(name));
	if (value == OLD_WAKING)
		return evidence->old_layout && !evidence->new_layout;
	return value > NEW_IDLE;
}

enum task_state state_decode(struct state_evidence *evidence, uint32_t code,
			     const struct event *event)
{
	struct slice name = event->sched_switch.prev_name;
	uint32_t value = code & VALUE_MASK;

	evidence->decoded++;
	if (evidence->has_new_letters && (code & CODE_SHORT) && (value & (NEW_DEAD | NEW_ZOMBIE)))
		value ^= NEW_DEAD | NEW_ZOMBIE;
	if (evidence->shifted)
		return decode_shifted(value, name);
	if (evidence->indexed && value <= BIT_TRACED)
		return state_at(value);
	return is_old_layout(evidence, code, name) ? decode_old(value, name) : decode_new(value);
}

bool state_report(const struct state_evidence *evidence, struct buffer *text)
{
	if (!evidence->shifted && !evidence->indexed)
		return false;
	buffer_printf(text,
		      "This kernel stores task states %s, as some from 4.14 to 4.19 do; they were "
		      "corrected.",
		      evidence->shifted ? "shifted by one bit" : "as an index");
	if (evidence->decoded_too_early)
		buffer_printf(
			text,
			" The first %s switches came before that showed, and their states may "
			"be wrong. Record on a later kernel to be sure.",
			units_count(evidence->decoded_too_early).text);
	return true;
}
