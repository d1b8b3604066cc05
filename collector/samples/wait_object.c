#include "collector/samples/wait_object.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <sys/wait.h>

void object_finder_cleanup(struct object_finder *finder)
{
	peers_cleanup(&finder->peers);
	close_watch_cleanup(&finder->closes);
	buffer_cleanup(&finder->link);
	buffer_cleanup(&finder->name);
}

static void set_operation(struct sample_message *sample, const char *operation)
{
	snprintf(sample->operation, sizeof(sample->operation), "%s", operation ? operation : "");
}

static bool describe_descriptor(struct object_finder *finder, const struct sampled_tasks *tasks,
				int32_t pid, int fd, struct sample_message *sample)
{
	struct sampled_process *process = sampled_tasks_process(tasks, pid);
	enum look look = process ? open_files_look(&process->files, &finder->closes, sample->tid,
						   fd, sample->ts, &finder->link)
				 : LOOK_FAILED;
	const struct channel_end end = { pid, sample->tid, fd, buffer_text(&finder->link) };
	const char *name = end.link;

	if (look == LOOK_FAILED)
		return true;
	sample->object_kind = SAMPLE_ON_FILE;
	if (slice_starts_with(slice_of(end.link), "pipe:[")) {
		sample->object_kind = SAMPLE_ON_PIPE;
		name = peers_of_pipe(&finder->peers, tasks, &end,
				     strcmp(sample->operation, "read") == 0);
	} else if (slice_starts_with(slice_of(end.link), "socket:[")) {
		sample->object_kind = SAMPLE_ON_SOCKET;
		name = peers_of_socket(&finder->peers, tasks, &end);
	}
	buffer_add_text(&finder->name, name);
	return look == LOOK_TRUE_THEN;
}

/* A client with a timeout polls one descriptor, from an array on its stack. */
static bool describe_poll(struct object_finder *finder, const struct sampled_tasks *tasks,
			  const struct blocked_call *wait, struct sample_message *sample)
{
	struct pollfd polled;
	uint64_t word;

	_Static_assert(sizeof(polled) == sizeof(word), "a pollfd is read as one word");
	if ((uint32_t)wait->arguments[1] != 1 ||
	    !stack_copy_read(&wait->stack, wait->arguments[0], &word))
		return true;
	memcpy(&polled, &word, sizeof(polled));
	set_operation(sample, polled.events & POLLIN ? "read" : "write");
	return describe_descriptor(finder, tasks, wait->pid, polled.fd, sample);
}

static void describe_child(struct object_finder *finder, int pid, struct sample_message *sample)
{
	sample->object_kind = SAMPLE_ON_CHILD;
	if (pid > 0)
		buffer_add_integer(&finder->name, pid);
}

/* The kernel clears a word that holds a thread's id as it ends, and wakes a shared futex there. */
static bool is_join(const struct sampled_tasks *tasks, const struct blocked_call *wait)
{
	const struct sampled_thread *thread =
		sampled_tasks_thread(tasks, (int32_t)wait->arguments[2]);

	return !(wait->arguments[1] & FUTEX_PRIVATE_FLAG) && thread && thread->pid == wait->pid;
}

bool object_finder_describe(struct object_finder *finder, const struct sampled_tasks *tasks,
			    const struct blocked_call *wait, struct sample_message *sample)
{
	int first = (int)wait->arguments[0], second = (int)wait->arguments[1];
	enum call_target target = wait->call->target;

	buffer_truncate(&finder->name, 0);
	if (target == TARGET_FCNTL && second != F_SETLKW && second != F_OFD_SETLKW)
		return true;
	set_operation(sample, wait->call->operation);
	switch (target) {
	case TARGET_FUTEX:
		sample->object_kind = SAMPLE_ON_FUTEX;
		sample->futex = is_join(tasks, wait) ? 0 : wait->arguments[0];
		return true;
	case TARGET_DESCRIPTOR:
	case TARGET_FCNTL:
		return describe_descriptor(finder, tasks, wait->pid, first, sample);
	case TARGET_POLL:
		return describe_poll(finder, tasks, wait, sample);
	case TARGET_PID:
		describe_child(finder, first, sample);
		return true;
	case TARGET_WAITID:
		describe_child(finder, first == P_PID ? second : 0, sample);
		return true;
	default:
		return true;
	}
}
