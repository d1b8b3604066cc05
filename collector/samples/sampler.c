#include "collector/samples/sampler.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "collector/os/sysfile.h"
#include "collector/os/threads.h"
#include "collector/os/wakeup_fd.h"
#include "collector/samples/attach.h"
#include "collector/samples/rounds.h"
#include "collector/samples/sampler_loop.h"
#include "collector/samples/sleepers.h"
#include "collector/samples/unwinder_user.h"
#include "common/base/clock.h"
#include "common/symbols/machine_code.h"
#include "common/tracefile/facts.h"

#define SNAPSHOT_TIMEOUT_NS (5 * NS_PER_S)
#define SOCKET_BYTES (2 << 20)

static void warn_of_refusal(struct note_buffer *notes, int refusal)
{
	note_buffer_warn(notes,
			 "Perf events are refused here (%s), so functions, locks and files are "
			 "unknown. %s",
			 strerror(-refusal), perf_events_remedy(refusal));
}

bool sampler_suits_default(void)
{
	if (!sysfile_pids_are_global())
		return false;

	int access = perf_events_probe();

	if (access < 0)
		return access != -ENOTSUP && geteuid() == 0;
	return access == 1 && gate_probe() && machine_code_load_decoder(&(struct error){ 0 }) == 0;
}

struct sampler *sampler_new(const struct scope_settings *scope, const struct invoker *invoker,
			    bool has_same_pids, struct note_buffer *notes)
{
	const struct unwinder_user user = unwinder_user_choose(scope, invoker);
	int rc = perf_events_probe(), socket;
	struct error missing;

	if (!has_same_pids) {
		note_buffer_warn(notes,
				 "In a pid namespace, stacks cannot be matched with threads, so "
				 "functions, locks and files are unknown. Record from the host "
				 "(docker run --pid=host).");
		return NULL;
	}
	if (rc < 0) {
		warn_of_refusal(notes, rc);
		return NULL;
	}
	if (machine_code_load_decoder(&missing) < 0) {
		note_buffer_warn(notes, "Functions, locks and files are unknown, as %s. %s",
				 missing.text, missing.remedy);
		return NULL;
	}

	pid_t unwinder = unwinder_start(&user, &socket);

	if (unwinder < 0) {
		note_buffer_warn(notes,
				 "The unwinder could not be started (%s), so functions, locks and "
				 "files are unknown. Record again.",
				 strerror(-unwinder));
		return NULL;
	}

	struct sampler *sampler = mem_new(1, sizeof(*sampler));

	if (setsockopt(socket, SOL_SOCKET, SO_SNDBUFFORCE, &(int){ SOCKET_BYTES }, sizeof(int)) < 0)
		setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){ SOCKET_BYTES }, sizeof(int));
	sampler->scope = scope;
	sampler->unwinder = sampler->sampling.own_pids[1] = unwinder;
	sampler->sampling.own_pids[0] = getpid();
	sampler->sampling.link.socket = socket;
	code_files_init(&sampler->sampling.files, &sampler->sampling.link);
	sampler->wakeup_fd = wakeup_fd_new();
	sampler->flushed_fd = wakeup_fd_new();
	sampler->notes.warn = notes->warn;
	lock_init(&sampler->lock);
	return sampler;
}

pid_t sampler_unwinder(const struct sampler *sampler)
{
	return sampler ? sampler->unwinder : 0;
}

static int attach_scope(struct sampler *sampler, struct scope *scope, struct note_buffer *notes)
{
	struct perf_events *perf = &sampler->sampling.perf;
	AUTO(array) pid_list members = { 0 };

	if (scope_is_whole_machine(sampler->scope)) {
		int rc = perf_events_attach(perf, PERF_EACH_CPU);

		if (rc == 0)
			attach_find_threads(&sampler->sampling);
		return rc;
	}
	attach_gate(perf);
	if (sampler->scope->command)
		return perf->gate.words ? 0 : perf_events_attach(perf, PERF_NEXT_EXEC);
	scope_follow_admissions(scope);
	scope_list_members(scope, &members);
	sampler_loop_attach(sampler, &members, notes);
	/* A child that was forked before its parent had events has inherited none. */
	scope_read_connector(scope);
	members.count = 0;
	scope_list_members(scope, &members);
	sampler_loop_attach(sampler, &members, notes);
	return 0;
}

void sampler_open_gate(struct sampler *sampler, const char *fork_format)
{
	if (!scope_is_whole_machine(sampler->scope))
		gate_open(&sampler->sampling.perf.gate, fork_format);
}

void sampler_start(struct sampler *sampler, struct scope *scope, struct journal *journal,
		   struct note_buffer *notes)
{
	if (!sampler)
		return;

	struct perf_events *perf = &sampler->sampling.perf;
	int rc = perf_events_open(perf);

	sampler->sampling.link.journal = journal;
	if (rc == 0)
		rc = attach_scope(sampler, scope, notes);
	/* Those who are asleep have their stacks, however soon the recording is stopped. */
	if (rc == 0) {
		rounds_run(&sampler->sampling);
		sleepers_sample(&sampler->sampling);
	}
	if (rc == 0)
		rc = thread_start(&sampler->thread, "percept-sample", sampler_loop_run, sampler,
				  &(struct error){ 0 });
	if (rc < 0) {
		warn_of_refusal(notes, rc);
		perf_events_cleanup(perf);
		return;
	}
	sampler->has_thread = true;
	note_buffer_fact(notes, FACT_SAMPLE_HZ, "%d", rates_at(&perf->schedule, 0)->clock_hz);
	if (perf->sees_kernel)
		return;
	note_buffer_fact(notes, FACT_USER_SAMPLES_ONLY, "1");
	note_buffer_warn(notes,
			 "This user may not sample in the kernel, so system time and short "
			 "waits have no functions. %s",
			 perf_events_remedy(-EACCES));
}

void sampler_admit(struct sampler *sampler, struct scope *scope)
{
	if (!sampler || !sampler->has_thread)
		return;

	LOCKED(sampler);

	scope_take_admitted(scope, &sampler->admitted);
	if (sampler->has_ended)
		sampler->admitted.count = 0;
	if (sampler->admitted.count)
		wakeup_fd_signal(sampler->wakeup_fd);
}

void sampler_admit_self(const struct sampler *sampler)
{
	if (sampler)
		gate_admit(&sampler->sampling.perf.gate, getpid());
}

void sampler_renew_cpus(struct sampler *sampler)
{
	if (!sampler)
		return;
	sampler->has_new_cpus = true;
	wakeup_fd_signal(sampler->wakeup_fd);
}

void sampler_begin_segment(struct sampler *sampler)
{
	if (!sampler)
		return;
	sampler->wants_segment = true;
	wakeup_fd_signal(sampler->wakeup_fd);
}

void sampler_flush(struct sampler *sampler)
{
	if (!sampler || !sampler->has_thread)
		return;

	uint64_t request = ++sampler->flushes_wanted;
	int64_t until_ts = clock_now_ns() + SNAPSHOT_TIMEOUT_NS;

	wakeup_fd_signal(sampler->wakeup_fd);
	while (sampler->flushes_served != request && !sampler->has_ended &&
	       wakeup_fd_wait(sampler->flushed_fd, clock_ms_until(until_ts)))
		;
}

void sampler_free(struct sampler *sampler)
{
	if (!sampler)
		return;
	sampler->wants_stop = true;
	wakeup_fd_signal(sampler->wakeup_fd);
	if (sampler->has_thread)
		pthread_join(sampler->thread, NULL);
	kill(sampler->unwinder, SIGKILL);
	sampling_cleanup(&sampler->sampling);
	while (waitpid(sampler->unwinder, NULL, 0) < 0 && errno == EINTR)
		;
	note_buffer_cleanup(&sampler->notes);
	free(sampler->polled.items);
	free(sampler->admitted.items);
	pthread_mutex_destroy(&sampler->lock);
	fd_cleanup(&sampler->wakeup_fd);
	fd_cleanup(&sampler->flushed_fd);
	free(sampler);
}
