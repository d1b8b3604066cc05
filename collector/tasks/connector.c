#include "collector/tasks/connector.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/cn_proc.h>
#include <linux/connector.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>

#include "collector/os/sysfile.h"
#include "common/base/cleanup.h"
#include "common/base/compiler.h"

#define SOCKET_BYTES (16 << 20)
#define PAYLOAD_AT (NLMSG_HDRLEN + sizeof(struct cn_msg))
#define PACKET_BYTES 256
#define KIND_AT (PAYLOAD_AT + offsetof(struct proc_event, what))
/* BPF loads words as big-endian, so the filter computes with the low byte of the CPU alone. */
#define CPU_LOW_BYTE_AT (PAYLOAD_AT + offsetof(struct proc_event, cpu) + (htonl(1) == 1 ? 3 : 0))
#define EXEC_PID_AT (PAYLOAD_AT + offsetof(struct proc_event, event_data.exec.process_tgid))

struct exec_filter {
	struct sock_filter code[10];
};

static bool send_operation(int fd, uint32_t operation)
{
	char packet[PAYLOAD_AT + sizeof(operation)];
	const struct nlmsghdr header = { .nlmsg_len = sizeof(packet), .nlmsg_type = NLMSG_DONE };
	const struct cn_msg message = { .id = { CN_IDX_PROC, CN_VAL_PROC },
					.len = sizeof(operation) };

	memcpy(packet, &header, sizeof(header));
	memcpy(packet + NLMSG_HDRLEN, &message, sizeof(message));
	memcpy(packet + PAYLOAD_AT, &operation, sizeof(operation));
	return send(fd, packet, sizeof(packet), 0) > 0;
}

/* 1: an event. 0: none is waiting. -1: some were dropped. */
static int receive(int fd, struct proc_event *event)
{
	for (;;) {
		char packet[PACKET_BYTES] = { 0 };
		struct sockaddr_nl sender = { 0 };
		socklen_t size = sizeof(sender);

		if (recvfrom(fd, packet, sizeof(packet), 0, (struct sockaddr *)&sender, &size) < 0)
			return errno == ENOBUFS ? -1 : 0;
		memcpy(event, packet + PAYLOAD_AT, sizeof(*event));
		if (sender.nl_pid == 0)
			return 1;
	}
}

/* The kernel answers before send() returns, or else it will never answer. */
static bool is_acknowledged(int fd)
{
	struct proc_event event;

	while (receive(fd, &event) > 0)
		if (event.what == PROC_EVENT_NONE)
			return event.event_data.ack.err == 0;
	return false;
}

static int open_socket(struct sock_fprog filter, bool *has_large_buffer)
{
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = CN_IDX_PROC };
	const int bytes = SOCKET_BYTES;
	int fd = socket(PF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_CONNECTOR);

	*has_large_buffer = setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof(bytes)) == 0;
	if (!*has_large_buffer)
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof(bytes));
	if (setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) == 0 &&
	    bind(fd, (const struct sockaddr *)&address, sizeof(address)) == 0 &&
	    send_operation(fd, PROC_CN_MCAST_LISTEN) && is_acknowledged(fd))
		return fd;
	fd_cleanup(&fd);
	return -1;
}

static int open_for_forks_and_exits(bool *has_large_buffer)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, KIND_AT),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htonl(PROC_EVENT_EXEC), 0, 1),
		BPF_STMT(BPF_RET | BPF_K, 0),
		BPF_STMT(BPF_RET | BPF_K, PACKET_BYTES),
	};

	return open_socket((struct sock_fprog){ LENGTH_OF(code), code }, has_large_buffer);
}

/* Passes acknowledgements, and the execs on one socket's CPUs: those of `pid`, or with 0, all. */
static struct exec_filter exec_filter_for(unsigned index, unsigned count, pid_t pid)
{
	return (struct exec_filter){ {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, KIND_AT),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htonl(PROC_EVENT_NONE), 7, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htonl(PROC_EVENT_EXEC), 0, 5),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, EXEC_PID_AT),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htonl(pid), 0, pid ? 3 : 0),
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, CPU_LOW_BYTE_AT),
		BPF_STMT(BPF_ALU | BPF_MOD | BPF_K, count),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, index, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, 0),
		BPF_STMT(BPF_RET | BPF_K, PACKET_BYTES),
	} };
}

static int open_for_execs(unsigned index, unsigned count)
{
	struct exec_filter filter = exec_filter_for(index, count, 0);

	return open_socket((struct sock_fprog){ LENGTH_OF(filter.code), filter.code },
			   &(bool){ false });
}

static unsigned count_exec_sockets(void)
{
	struct cpulist online = sysfile_cpus("online");
	unsigned count = 1;

	for (unsigned cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpulist_has(&online, cpu))
			count = cpu + 1;
	return count <= CONNECTOR_MAX_EXEC_SOCKETS ? count : 1;
}

static void close_socket(int *fd)
{
	if (*fd >= 0) {
		send_operation(*fd, PROC_CN_MCAST_IGNORE);
		close(*fd);
	}
	*fd = -1;
}

bool connector_open(struct connector *connector, bool wants_execs)
{
	unsigned count = wants_execs ? count_exec_sockets() : 0;

	connector->exec_count = 0;
	connector->fork_exit_fd = open_for_forks_and_exits(&connector->has_large_buffer);
	while (connector->fork_exit_fd >= 0 && connector->exec_count < count) {
		int fd = open_for_execs(connector->exec_count, count);

		if (fd < 0)
			connector_cleanup(connector);
		else
			connector->exec_fds[connector->exec_count++] = fd;
	}
	return connector->fork_exit_fd >= 0;
}

void connector_keep_to_execs_of(const struct connector *connector, pid_t pid)
{
	for (unsigned i = 0; i < connector->exec_count; i++) {
		struct exec_filter filter = exec_filter_for(i, connector->exec_count, pid);
		const struct sock_fprog program = { LENGTH_OF(filter.code), filter.code };

		/* If this fails the old filter stays, which only costs more. */
		setsockopt(connector->exec_fds[i], SOL_SOCKET, SO_ATTACH_FILTER, &program,
			   sizeof(program));
	}
}

void connector_cleanup(struct connector *connector)
{
	while (connector->exec_count)
		close_socket(&connector->exec_fds[--connector->exec_count]);
	close_socket(&connector->fork_exit_fd);
}

bool connector_next(int socket, struct process_event *out)
{
	struct proc_event event;
	int rc;

	while (socket >= 0 && (rc = receive(socket, &event))) {
		*out = (struct process_event){ .kind = PROCESS_EVENTS_LOST };
		if (rc < 0)
			return true;
		out->ts = (int64_t)event.timestamp_ns;
		if (event.what == PROC_EVENT_FORK) {
			out->kind = PROCESS_FORK;
			out->tid = event.event_data.fork.child_pid;
			out->pid = event.event_data.fork.child_tgid;
			out->parent_pid = event.event_data.fork.parent_tgid;
		} else if (event.what == PROC_EVENT_EXEC) {
			out->kind = PROCESS_EXEC;
			out->pid = out->tid = event.event_data.exec.process_tgid;
		} else if (event.what == PROC_EVENT_EXIT) {
			out->kind = PROCESS_EXIT;
			out->tid = event.event_data.exit.process_pid;
			out->pid = event.event_data.exit.process_tgid;
			out->status = (int)event.event_data.exit.exit_code;
		} else {
			continue;
		}
		return true;
	}
	return false;
}
