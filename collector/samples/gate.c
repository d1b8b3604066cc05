#include "collector/samples/gate.h"

#include <ctype.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "collector/os/bpf.h"
#include "collector/os/descriptors.h"
#include "collector/os/sysfile.h"
#include "common/base/cleanup.h"
#include "common/base/cpulist.h"
#include "common/base/units.h"

#define PID_FIELD " pid;\toffset:"
/* In the long run a CPU samples this many blocks a second. A step is about two seconds. */
#define BLOCKED_HZ 25
#define DEBT_STEP_BITS 31

/* A program's context is in register 1, and a call's result in 0. Calls keep those from 6 on. */
#define CONTEXT 6
#define WORD 7
#define NOW 8
#define CPU 9
#define FRAME 10

/* Of sched_switch's arguments. */
#define AT_IS_PREEMPTED 0
#define AT_PREVIOUS_STATE 24

/* Turns the index in register 0 into its element's address, or returns. */
#define FIND(map, otherwise)                                                                  \
	STORE(BPF_W, FRAME, -4, 0), LOAD_MAP(1, map), WITH_REGISTER(BPF_MOV, 2, FRAME),       \
		WITH_VALUE(BPF_ADD, 2, -4), CALL(map_lookup_elem), SKIP_IF(BPF_JNE, 0, 0, 2), \
		RETURN(otherwise)
/* The same for a tid and its word. */
#define FIND_WORD(words, otherwise)                                                     \
	WITH_VALUE(BPF_MUL, 0, GATE_STRIDE), WITH_VALUE(BPF_AND, 0, (words).count - 1), \
		FIND((words).map, otherwise)
/* Leaves the address of the running thread's word in WORD, and the word in register 0. */
#define LOAD_OWN_WORD(words, otherwise)                                                           \
	CALL(get_current_pid_tgid), FIND_WORD(words, otherwise), WITH_REGISTER(BPF_MOV, WORD, 0), \
		LOAD(BPF_DW, 0, WORD, 0)

struct word_map {
	int map;
	int32_t count;
};

static int load_for_clock(struct word_map words)
{
	const struct bpf_insn program[] = {
		LOAD_OWN_WORD(words, 0),
		SKIP_IF(BPF_JSET, 0, GATE_MEMBER, 2),
		RETURN(0),
		RETURN(1),
	};

	return bpf_load(BPF_PROG_TYPE_PERF_EVENT, program, LENGTH_OF(program));
}

/*
 * The kernel counts a switch after it has traced it, so the word is of this very one. Each sample
 * puts its CPU in debt for a time, and each step of debt halves the next one's chance. To let the
 * first block through after each pause would pass over those that follow another closely.
 */
static int load_for_switches(struct word_map words, int cpu_map)
{
	const struct bpf_insn program[] = {
		CALL(get_smp_processor_id),
		FIND(cpu_map, 0),
		WITH_REGISTER(BPF_MOV, CPU, 0),
		LOAD(BPF_DW, 1, CPU, offsetof(struct gate_cpu, offers)),
		WITH_VALUE(BPF_ADD, 1, 1),
		STORE(BPF_DW, CPU, offsetof(struct gate_cpu, offers), 1),
		LOAD_OWN_WORD(words, 0),
		SKIP_IF(BPF_JSET, 0, GATE_BLOCKED, 2),
		RETURN(0),
		WITH_REGISTER(BPF_MOV, NOW, 0),
		CALL(get_prandom_u32),
		/* Register 1 is the time at which the debt is paid, and 2 its steps. */
		LOAD(BPF_DW, 1, CPU, offsetof(struct gate_cpu, debt_ts)),
		SKIP_IF_REGISTER(BPF_JGT, 1, NOW, 1),
		WITH_REGISTER(BPF_MOV, 1, NOW),
		WITH_REGISTER(BPF_MOV, 2, 1),
		WITH_REGISTER(BPF_SUB, 2, NOW),
		WITH_VALUE(BPF_RSH, 2, DEBT_STEP_BITS),
		/* That many of the random number's bits must be 0. */
		WITH_REGISTER(BPF_LSH, 0, 2),
		WITH_VALUE(BPF_RSH, 0, 32),
		SKIP_IF(BPF_JEQ, 0, 0, 2),
		RETURN(0),
		WITH_VALUE(BPF_ADD, 1, NS_PER_S / BLOCKED_HZ),
		STORE(BPF_DW, CPU, offsetof(struct gate_cpu, debt_ts), 1),
		WITH_VALUE(BPF_OR, NOW, GATE_HAS_STACK),
		STORE(BPF_DW, WORD, 0, NOW),
		RETURN(1),
	};

	return bpf_load(BPF_PROG_TYPE_PERF_EVENT, program, LENGTH_OF(program));
}

static int load_for_tracepoint(struct word_map words)
{
	const struct bpf_insn program[] = {
		WITH_REGISTER(BPF_MOV, CONTEXT, 1),
		LOAD_OWN_WORD(words, 0),
		SKIP_IF(BPF_JSET, 0, GATE_MEMBER, 2),
		RETURN(0),
		CALL(ktime_get_ns),
		WITH_VALUE(BPF_AND, 0, ~GATE_FLAGS),
		WITH_VALUE(BPF_OR, 0, GATE_MEMBER),
		LOAD(BPF_DW, 1, CONTEXT, AT_IS_PREEMPTED),
		LOAD(BPF_DW, 2, CONTEXT, AT_PREVIOUS_STATE),
		SKIP_IF(BPF_JNE, 1, 0, 2),
		SKIP_IF(BPF_JEQ, 2, 0, 1),
		WITH_VALUE(BPF_OR, 0, GATE_BLOCKED),
		STORE(BPF_DW, WORD, 0, 0),
		RETURN(0),
	};

	return bpf_load(BPF_PROG_TYPE_RAW_TRACEPOINT, program, LENGTH_OF(program));
}

/* Takes `program`. */
static int watch_switches(int program)
{
	AUTO(fd) int loaded = program;

	return loaded < 0 ? loaded : bpf_attach_raw(loaded, "sched_switch");
}

/*
 * Only this kind of program is told the child's tid. It writes the word of every child, so a tid
 * that is used again keeps nothing. If it returned 0, other tools' perf events would miss the fork.
 */
static int watch_forks(struct word_map words, const char *format)
{
	const char *field = strstr(format, PID_FIELD);

	if (!field)
		return -EINVAL;

	const struct bpf_insn program[] = {
		WITH_REGISTER(BPF_MOV, CONTEXT, 1),
		LOAD_OWN_WORD(words, 1),
		WITH_VALUE(BPF_AND, 0, GATE_MEMBER),
		WITH_REGISTER(BPF_MOV, WORD, 0),
		LOAD(BPF_W, 0, CONTEXT, (int16_t)strtol(field + strlen(PID_FIELD), NULL, 10)),
		FIND_WORD(words, 1),
		STORE(BPF_DW, 0, 0, WORD),
		RETURN(1),
	};
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					.size = sizeof(attr),
					.config = sysfile_number(format, "ID:"),
					.disabled = 1 };
	AUTO(fd) int loaded = bpf_load(BPF_PROG_TYPE_TRACEPOINT, program, LENGTH_OF(program));
	/* The program runs on every CPU, whichever the event is on. */
	AUTO(fd)
	int event = loaded < 0 ? -1
			       : (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1,
					      PERF_FLAG_FD_CLOEXEC);

	return event < 0 || ioctl(event, PERF_EVENT_IOC_SET_BPF, loaded) < 0 ? -EPERM
									     : fd_take(&event);
}

/* A clock would disturb a CPU that is kept free of ticks. */
static bool has_tickless_cpus(void)
{
	AUTO(buffer) struct buffer text = { 0 };

	return sysfile_read(&text, "/sys/devices/system/cpu/nohz_full") &&
	       isdigit(*buffer_text(&text));
}

bool gate_probe(void)
{
	AUTO(fd) int map = -1;
	void *word = has_tickless_cpus() ? NULL : bpf_array_new(1, sizeof(uint64_t), &map);
	AUTO(fd)
	int link = word ? watch_switches(load_for_tracepoint((struct word_map){ map, 1 })) : -1;

	if (word)
		munmap(word, sizeof(uint64_t));
	return link >= 0;
}

bool gate_open(struct gate *gate, const char *fork_format)
{
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(fd) int map = -1, cpu_map = -1;

	if (has_tickless_cpus() || !sysfile_read(&text, "/proc/sys/kernel/pid_max"))
		return false;

	uint32_t count = 1;

	while (count < strtoul(buffer_text(&text), NULL, 10))
		count *= 2;

	gate->words = bpf_array_new(count, sizeof(*gate->words), &map);
	if (!gate->words)
		return false;

	const struct word_map words = { map, (int32_t)count };

	gate->count = count;
	gate->cpus = bpf_array_new(MAX_CPUS, sizeof(*gate->cpus), &cpu_map);
	gate->for_clock = load_for_clock(words);
	gate->for_switches = load_for_switches(words, cpu_map);
	gate->at_switches = load_for_tracepoint(words);
	gate->at_forks = watch_forks(words, fork_format);
	if (!gate->cpus || gate->for_clock < 0 || gate->for_switches < 0 || gate->at_switches < 0 ||
	    gate->at_forks < 0)
		gate_cleanup(gate);
	return gate->words;
}

bool gate_watch_switches(struct gate *gate)
{
	gate->at_switches = watch_switches(gate->at_switches);
	return gate->at_switches >= 0;
}

void gate_cleanup(struct gate *gate)
{
	if (!gate->words)
		return;
	munmap((void *)gate->words, gate->count * sizeof(*gate->words));
	if (gate->cpus)
		munmap(gate->cpus, MAX_CPUS * sizeof(*gate->cpus));
	fd_cleanup(&gate->for_clock);
	fd_cleanup(&gate->for_switches);
	fd_cleanup(&gate->at_switches);
	/* Its last close waits for two of RCU's grace periods, which is a tenth of a second. */
	descriptors_close_after_exit(gate->at_forks);
	*gate = (struct gate){ 0 };
}

void gate_admit(const struct gate *gate, int32_t tid)
{
	if ((uint32_t)tid < gate->count)
		atomic_fetch_or(gate_place(gate, tid), GATE_MEMBER);
}

void gate_dismiss(const struct gate *gate, int32_t tid)
{
	if ((uint32_t)tid < gate->count)
		atomic_store(gate_place(gate, tid), 0);
}
