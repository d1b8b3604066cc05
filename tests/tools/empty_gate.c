/*
 * empty_gate <FORMAT: gives each CPU the sampler's events, behind a gate with no members. That is
 * what a recording of stacks costs every process, once its first seconds are over. FORMAT is that
 * of the event task_newtask. It prints its pid, and stays until it is killed or its parent ends.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "collector/samples/attach.h"
#include "common/base/clock.h"

int main(void)
{
	static struct perf_events perf;
	AUTO(buffer) struct buffer format = { 0 };
	sigset_t ending;

	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (sysfile_read(&format, "/dev/stdin") && perf_events_open(&perf) == 0) {
		perf.schedule.stage = RATES_STAGES - 1;
		gate_open(&perf.gate, buffer_text(&format));
		attach_gate(&perf);
	}
	printf("%d\n", getpid());
	fflush(stdout);
	perf.paced_ts = clock_now_ns();
	while (sigtimedwait(&ending, NULL, &(struct timespec){ .tv_nsec = 100 * NS_PER_MS }) < 0)
		if (perf.gate.words)
			perf_events_pace(&perf, clock_now_ns());
	perf_events_cleanup(&perf);
	return 0;
}
