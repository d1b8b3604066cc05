#include "collector/samples/peers.h"

#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "collector/os/sysfile.h"
#include "common/base/clock.h"
#include "common/base/hash.h"

#define MAX_KNOWN 4096
/* A young process may be about to exec, or to close a pipe that it has only inherited. */
#define YOUNG_NS (100 * NS_PER_MS)
#define BRIEFLY_NS (20 * NS_PER_MS)
#define LASTING_NS NS_PER_S
/* Searches take at most 1/4000 of the time, after a first 10 ms. */
#define SEARCH_SHARE 4000
#define SEARCH_CREDIT_NS (10 * NS_PER_MS * SEARCH_SHARE)
#define MAX_SEARCH_NS (20 * NS_PER_MS)

void peers_cleanup(struct peers *peers)
{
	ARRAY_EACH(peer, peers->known)
		free(peer->name);
	free(peers->known.items);
	idmap_cleanup(&peers->peer_of_end);
	*peers = (struct peers){ .search_debt_ts = peers->search_debt_ts };
}

static struct peer *peer_of(struct peers *peers, const struct channel_end *end, bool is_reading)
{
	const int32_t side[] = { end->pid, is_reading };
	uint64_t key = hash_add(hash_bytes(side, sizeof(side)), end->link, strlen(end->link));

	if (!idmap_get(&peers->peer_of_end, key)) {
		if (peers->known.count == MAX_KNOWN)
			peers_cleanup(peers);
		ARRAY_PUSH(peers->known)->name = mem_string(end->link);
		idmap_put(&peers->peer_of_end, key, peers->known.count);
	}
	return &peers->known.items[idmap_get(&peers->peer_of_end, key) - 1];
}

static void rename_peer(struct peer *peer, char *name)
{
	if (!name)
		return;
	free(peer->name);
	peer->name = name;
}

static char *name_process(int32_t pid)
{
	AUTO(buffer) struct buffer name = { 0 };

	if (!sysfile_read(&name, "/proc/%d/comm", pid) || !name.size)
		return NULL;
	return mem_printf("%.*s (pid %d)", (int)name.size - 1, name.data, pid);
}

/* A descriptor's link has the permission to read or to write, as it was opened. */
static bool holds_pipe(int32_t pid, const char *link, mode_t access)
{
	AUTO(array) pid_list fds = { 0 };
	char path[64], target[64];
	struct stat status;

	sysfile_list_ids(&fds, "/proc/%d/fd", pid);
	*ARRAY_PUSH(fds) = STDIN_FILENO; /* 0 is no id, so it is not listed */
	ARRAY_EACH(fd, fds) {
		snprintf(path, sizeof(path), "/proc/%d/fd/%d", pid, *fd);

		ssize_t size = readlink(path, target, sizeof(target));

		if (size > 0 && slice_equals((struct slice){ target, size }, link) &&
		    lstat(path, &status) == 0 && (status.st_mode & access))
			return true;
	}
	return false;
}

/* A shell holds the pipe of the command that it waits for. NULL unless one other holder is left. */
static const struct sampled_process *sole_holder(const struct sampled_tasks *tasks,
						 const pid_list *holders)
{
	const struct sampled_process *sole = NULL;
	AUTO(idmap) struct idmap parents = { 0 };

	ARRAY_EACH(pid, *holders)
		idmap_put(&parents, sampled_tasks_process(tasks, *pid)->parent_pid, 1);
	ARRAY_EACH(pid, *holders) {
		if (idmap_get(&parents, *pid))
			continue;
		if (sole)
			return NULL;
		sole = sampled_tasks_process(tasks, *pid);
	}
	return sole;
}

const char *peers_of_pipe(struct peers *peers, const struct sampled_tasks *tasks,
			  const struct channel_end *end, bool is_reading)
{
	struct peer *peer = peer_of(peers, end, is_reading);
	AUTO(array) pid_list holders = { 0 };
	int64_t start_ts = clock_now_ns(), now = start_ts;
	bool has_young = false;

	if (now < peer->until_ts || peers->search_debt_ts - now > SEARCH_CREDIT_NS)
		return peer->name;
	ARRAY_EACH(process, tasks->processes) {
		if (process->pid != end->pid &&
		    holds_pipe(process->pid, end->link, is_reading ? S_IWUSR : S_IRUSR))
			*ARRAY_PUSH(holders) = process->pid;
		has_young |= now - process->born_ts < YOUNG_NS;
		now = clock_now_ns();
		if (now - start_ts > MAX_SEARCH_NS) {
			holders.count = 0;
			break;
		}
	}

	const struct sampled_process *holder = sole_holder(tasks, &holders);

	peers->search_debt_ts =
		MAX(peers->search_debt_ts, start_ts) + (now - start_ts) * SEARCH_SHARE;
	peer->until_ts = now + (has_young ? BRIEFLY_NS : LASTING_NS);
	if (holders.count)
		rename_peer(peer, holder ? name_process(holder->pid) : mem_string(end->link));
	return peer->name;
}

/* The kernel moves a socket into the network class of whoever takes a copy of it. */
static bool has_network_class(int32_t pid)
{
	AUTO(buffer) struct buffer groups = { 0 };
	char *rest = NULL;

	if (!sysfile_read(&groups, "/proc/%d/cgroup", pid) || !groups.size)
		return false;
	for (char *line = strtok_r(groups.data, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		char *path = strchr(line, '/');

		if (path && path[1] && memmem(line, path - line, "net_", strlen("net_")))
			return true;
	}
	return false;
}

/* Yields a descriptor of our own for the socket, or -1. */
static int copy_socket(const struct channel_end *end)
{
	if (has_network_class(end->pid) || has_network_class(getpid()))
		return -1;

	AUTO(fd) int process = (int)syscall(SYS_pidfd_open, end->pid, 0);
	AUTO(fd) int copy = (int)syscall(__NR_pidfd_getfd, process, end->fd, 0);
	struct stat status;

	if (fstat(copy, &status) < 0 || !S_ISSOCK(status.st_mode) ||
	    status.st_ino != strtoull(end->link + strlen("socket:["), NULL, 10))
		return -1;
	return fd_take(&copy);
}

union socket_address {
	struct sockaddr any;
	struct sockaddr_un local;
	struct sockaddr_storage room;
};

static char *name_address(const union socket_address *address, socklen_t size)
{
	const char *path = address->local.sun_path;
	int path_size = (int)MIN(size, sizeof(address->local)) - (int)sizeof(sa_family_t);
	char host[NI_MAXHOST], port[NI_MAXSERV];

	if (address->any.sa_family == AF_UNIX && path_size > 0)
		return *path ? mem_printf("%.*s", path_size, path)
			     : mem_printf("@%.*s", path_size - 1, path + 1);
	if ((address->any.sa_family != AF_INET && address->any.sa_family != AF_INET6) ||
	    getnameinfo(&address->any, size, host, sizeof(host), port, sizeof(port),
			NI_NUMERICHOST | NI_NUMERICSERV) != 0)
		return NULL;
	return mem_printf(address->any.sa_family == AF_INET ? "%s:%s" : "[%s]:%s", host, port);
}

/* SO_PEERNAME, unlike getpeername(), answers while a connection is still being made. */
static char *name_peer(int socket, const struct sampled_tasks *tasks, int32_t own_pid)
{
	union socket_address own = { 0 }, peer = { 0 };
	socklen_t own_size = sizeof(own), size = sizeof(peer);
	struct ucred maker = { 0 };

	if (getsockname(socket, &own.any, &own_size) < 0)
		return NULL;
	if (getpeername(socket, &peer.any, &size) < 0) {
		size = own_size;
		if (getsockopt(socket, SOL_SOCKET, SO_PEERNAME, &peer, &size) < 0)
			return name_address(&own, own_size);
	}

	char *name = name_address(&peer, size);

	if (!name &&
	    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &maker, &(socklen_t){ sizeof(maker) }) ==
		    0 &&
	    maker.pid != own_pid && sampled_tasks_process(tasks, maker.pid))
		name = name_process(maker.pid);
	return name ? name : name_address(&own, own_size);
}

const char *peers_of_socket(struct peers *peers, const struct sampled_tasks *tasks,
			    const struct channel_end *end)
{
	struct peer *peer = peer_of(peers, end, false);
	int64_t now = clock_now_ns();

	if (now < peer->until_ts)
		return peer->name;

	AUTO(fd) int socket = copy_socket(end);

	peer->until_ts = now + LASTING_NS;
	if (socket >= 0)
		rename_peer(peer, name_peer(socket, tasks, end->pid));
	return peer->name;
}
