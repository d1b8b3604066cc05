#include "collector/samples/unwinder/unwinder.h"

#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "collector/os/descriptors.h"
#include "collector/samples/unwinder/stack_walk.h"
#include "common/tracefile/writer.h"

#define READ_BYTES (256 << 10)
/* A record is sent at this size, without waiting for a flush. */
#define RECORD_BYTES (1 << 20)

struct unwinder {
	int socket;
	struct buffer input, late_names;
	ARRAY(int) fds; /* received, in order */
	size_t fds_taken;
	ARRAY(struct code_space *) spaces;
	struct idmap space_of_pid;
	struct modules modules;
	struct sample_writer writer;
	struct stack_walk walk;
	struct tracefile_packer *packer;
};

static void send_bytes(const struct unwinder *unwinder, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t sent = send(unwinder->socket, (const char *)data + done, size - done, 0);

		if (sent < 0 && errno != EINTR)
			_exit(EXIT_SUCCESS);
		done += MAX(sent, 0);
	}
}

static void send_reply(const struct unwinder *unwinder, enum reply_kind kind, struct slice bytes)
{
	send_bytes(unwinder, &(struct reply){ kind, bytes.size }, sizeof(struct reply));
	send_bytes(unwinder, bytes.data, bytes.size);
}

static void send_record(struct unwinder *unwinder, bool wants_fresh)
{
	struct slice chunk;

	if (unwinder->writer.record.size &&
	    tracefile_pack(unwinder->packer, buffer_slice(&unwinder->writer.record), &chunk,
			   &(struct error){ 0 }) == 0)
		send_reply(unwinder, REPLY_SAMPLES, chunk);
	sample_writer_end_record(&unwinder->writer, wants_fresh);
}

static void send_late_names(struct unwinder *unwinder, struct code_space *space)
{
	code_space_note_late_names(space, &unwinder->late_names);
	if (unwinder->late_names.size)
		send_reply(unwinder, REPLY_LATE_NAMES, buffer_slice(&unwinder->late_names));
	buffer_truncate(&unwinder->late_names, 0);
}

static struct code_space *space_of(struct unwinder *unwinder, int32_t pid)
{
	if (!idmap_get(&unwinder->space_of_pid, pid)) {
		*ARRAY_PUSH(unwinder->spaces) = code_space_new(pid);
		idmap_put(&unwinder->space_of_pid, pid, unwinder->spaces.count);
	}
	return unwinder->spaces.items[idmap_get(&unwinder->space_of_pid, pid) - 1];
}

static void forget(struct unwinder *unwinder, int32_t pid)
{
	uint32_t number = idmap_get(&unwinder->space_of_pid, pid);

	if (!number)
		return;

	struct code_space *space = unwinder->spaces.items[number - 1];
	struct code_space *last = unwinder->spaces.items[--unwinder->spaces.count];

	unwinder->spaces.items[number - 1] = last;
	idmap_put(&unwinder->space_of_pid, last->pid, number);
	idmap_remove(&unwinder->space_of_pid, pid);
	send_late_names(unwinder, space);
	code_space_free(space);
}

static void add_map(struct unwinder *unwinder, const struct message *message, struct slice bytes,
		    int fd)
{
	const struct map_message *map = &message->map;
	struct code_mapping mapping = { map->start, map->start + map->length, map->offset, NULL };
	AUTO(mem) char *path = mem_copy(bytes.data, bytes.size);

	if (map->is_file || strcmp(path, VDSO_NAME) == 0)
		mapping.file = modules_add_file(&unwinder->modules, map, path, fd);
	code_space_map(space_of(unwinder, message->pid), mapping);
}

static void add_child(struct unwinder *unwinder, int32_t pid, int32_t parent_pid)
{
	forget(unwinder, pid);

	const struct code_space *parent = space_of(unwinder, parent_pid);
	struct code_space *child = space_of(unwinder, pid);

	ARRAY_EACH(mapping, parent->mappings)
		code_space_map(child, *mapping);
}

static void add_sample(struct unwinder *unwinder, struct message *message, struct slice bytes)
{
	struct sample_message *taken = &message->sample;
	struct code_space *space = space_of(unwinder, message->pid);
	struct stack_walk *walk = &unwinder->walk;
	AUTO(mem)
	char *futex = taken->object_kind == SAMPLE_ON_FUTEX && taken->futex
			      ? stack_walk_name_variable(walk, space, taken->futex)
			      : NULL;

	if (taken->may_be_in_call)
		stack_walk_name_call(walk, space, taken);
	stack_walk_run(
		walk, space, taken,
		(struct slice){ bytes.data + taken->object_size, bytes.size - taken->object_size });

	const struct sample sample = {
		.ts = taken->ts,
		.period_ns = taken->period_ns,
		.tid = taken->tid,
		.flags = taken->flags | (walk->is_cut ? SAMPLE_IS_CUT : 0) |
			 (walk->is_spinning ? SAMPLE_IS_PAUSING : 0),
		.frames = walk->frames.items,
		.count = walk->frames.count,
		.call = taken->call,
		.object = taken->object_size ? bytes.data : futex,
		.operation = taken->operation,
		.object_kind = taken->object_kind,
	};

	sample_writer_add(&unwinder->writer, &sample);
	if (unwinder->writer.record.size >= RECORD_BYTES)
		send_record(unwinder, false);
}

static int take_fd(struct unwinder *unwinder)
{
	if (unwinder->fds_taken == unwinder->fds.count)
		return -1;

	int fd = unwinder->fds.items[unwinder->fds_taken++];

	if (unwinder->fds_taken == unwinder->fds.count)
		unwinder->fds_taken = unwinder->fds.count = 0;
	return fd;
}

static void handle(struct unwinder *unwinder, struct message *message, struct slice bytes)
{
	int fd = message->has_fd ? take_fd(unwinder) : -1;

	switch (message->kind) {
	case MESSAGE_MAP:
		add_map(unwinder, message, bytes, fd);
		break;
	case MESSAGE_FORK:
		add_child(unwinder, message->pid, message->parent_pid);
		break;
	case MESSAGE_FORGET:
		forget(unwinder, message->pid);
		break;
	case MESSAGE_JIT_MAP:
		code_space_set_jit_map(space_of(unwinder, message->pid), fd);
		break;
	case MESSAGE_SAMPLE:
		add_sample(unwinder, message, bytes);
		break;
	case MESSAGE_END_OF_BATCH:
		modules_end_batch(&unwinder->modules, message->ends_lasting);
		break;
	case MESSAGE_FLUSH:
		send_record(unwinder, message->wants_fresh);
		ARRAY_EACH(space, unwinder->spaces)
			send_late_names(unwinder, *space);
		send_reply(unwinder, REPLY_FLUSHED, slice_of(""));
		break;
	}
}

/* False at the end of the stream. */
static bool receive(struct unwinder *unwinder)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(MESSAGE_MAX_FDS * sizeof(int))];
	} control;
	struct iovec room = { buffer_reserve(&unwinder->input, READ_BYTES), READ_BYTES };
	struct msghdr received = { .msg_iov = &room,
				   .msg_iovlen = 1,
				   .msg_control = &control,
				   .msg_controllen = sizeof(control) };
	ssize_t size = recvmsg(unwinder->socket, &received, 0);

	if (size <= 0)
		return size < 0 && errno == EINTR;
	/* With a descriptor missing, later ones would stand for the wrong files. */
	if (received.msg_flags & MSG_CTRUNC)
		_exit(EXIT_FAILURE);
	buffer_commit(&unwinder->input, size);
	unwinder->modules.receipts++;
	for (size_t at = CMSG_LEN(0); received.msg_controllen && at < control.header.cmsg_len;
	     at += sizeof(int))
		memcpy(ARRAY_PUSH(unwinder->fds), control.bytes + at, sizeof(int));
	return true;
}

static void handle_whole_messages(struct unwinder *unwinder)
{
	struct buffer *input = &unwinder->input;
	struct message message;
	size_t done = 0;

	while (input->size - done >= sizeof(message)) {
		memcpy(&message, input->data + done, sizeof(message));
		if (input->size - done - sizeof(message) < message.size)
			break;
		done += sizeof(message);
		handle(unwinder, &message, (struct slice){ input->data + done, message.size });
		done += message.size;
	}
	memmove(input->data, input->data + done, input->size - done);
	buffer_truncate(input, input->size - done);
}

/* It holds other processes' stacks, so it must leave no core, and nobody may attach to it. */
static bool give_up_privilege(const struct unwinder_user *user)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct kept[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (prctl(PR_SET_KEEPCAPS, 1) < 0 ||
	    invoker_become(&user->user, &(struct error){ 0 }) < 0 ||
	    syscall(SYS_capget, &header, kept) < 0)
		return false;

	uint32_t allowed = user->may_read_all ? kept->permitted & 1U << CAP_DAC_READ_SEARCH : 0;

	memset(kept, 0, sizeof(kept));
	kept->permitted = kept->effective = allowed;
	return syscall(SYS_capset, &header, kept) == 0 &&
	       prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0;
}

__attribute__((noreturn)) static void serve(int socket, const struct unwinder_user *user)
{
	struct unwinder unwinder = { .socket = socket, .packer = tracefile_packer_new() };
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_NAME, "percept-unwind");
	descriptors_close_others(socket);
	descriptors_silence();
	(void)!chdir("/");
	if (!give_up_privilege(user))
		_exit(EXIT_FAILURE);
	unwinder.walk = (struct stack_walk){ &unwinder.modules, &unwinder.writer, 0, { 0 }, 0, 0 };
	while (receive(&unwinder))
		handle_whole_messages(&unwinder);
	_exit(EXIT_SUCCESS);
}

pid_t unwinder_start(const struct unwinder_user *user, int *socket)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -errno;

	pid_t pid = fork();

	if (pid == 0)
		serve(ends[1], user);
	if (pid < 0) {
		pid = -errno;
		close(ends[0]);
	} else {
		*socket = ends[0];
	}
	close(ends[1]);
	return pid;
}
