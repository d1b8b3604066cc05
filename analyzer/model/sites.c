#include "analyzer/model/sites.h"

#define MAX_SITES 4096
#define MAX_REMEMBERED_STACKS 65536

/* The first rule that any frame meets names the site, so a call's purpose goes before its means. */
static const struct rule {
	const char *name;
	const char *parts; /* of a function's name, with spaces between */
} rules[] = {
	{ "fsync", "fsync fdatasync sync_file sys_sync sys_msync ksys_sync" },
	{ "futex", "futex" },
	{ "pipe read", "pipe_read pipe_wait_readable" },
	{ "pipe write", "pipe_write pipe_wait_writable" },
	{ "child", "do_wait kernel_wait sys_wait" },
	{ "vfork", "vfork kernel_clone _do_fork" },
	{ "sleep", "nanosleep" },
	{ "poll", "ep_poll epoll_wait epoll_pwait do_poll sys_poll do_select sys_select" },
	{ "accept", "_accept" },
	{ "connect", "stream_connect wait_for_connect" },
	{ "socket read", "recvmsg recvfrom sock_read_iter unix_stream_read" },
	{ "socket write", "sendmsg sendto sock_write_iter" },
	{ "terminal", "tty_read tty_write" },
	{ "signal", "sigsuspend sigtimedwait sys_pause signalfd" },
	{ "file lock", "sys_flock fcntl_setlk locks_lock_inode" },
	{ "eventfd", "eventfd_read" },
	{ "timerfd", "timerfd_read" },
	{ "io_uring", "io_cqring_wait io_uring_enter" },
	{ "aio", "io_getevents" },
	{ "semaphore", "semtimedop" },
	{ "page fault", "page_fault handle_mm_fault do_mem_abort" },
	{ "dirty throttle", "balance_dirty_pages" },
	{ "file read", "vfs_read filemap_read iterate_dir" },
	{ "file write", "vfs_write generic_perform_write" },
	{ "kernel lock", "mutex_lock rwsem_down percpu_down" },
	{ "idle worker", "worker_thread smpboot_thread_fn rescuer_thread" },
};

/* The frames of the tracer and of the scheduler, which every stack has. */
static const char common_frames[] = "schedule trace ftrace bpf_ __switch_to";

static bool has_part(struct slice function, const char *parts)
{
	for (const char *at = parts; *at; at += *at == ' ') {
		size_t size = strcspn(at, " ");

		if (function.size >= size && memmem(function.data, function.size, at, size))
			return true;
		at += size;
	}
	return false;
}

static const char *name_of(const struct slice *functions, size_t count)
{
	for (size_t rule = 0; rule < LENGTH_OF(rules); rule++) {
		/* A worker's loop is at the bottom of all that it does. */
		size_t depth = rule == LENGTH_OF(rules) - 1 ? 1 : count;

		for (size_t i = 0; i < depth; i++)
			if (has_part(functions[i], rules[rule].parts))
				return rules[rule].name;
	}
	return NULL;
}

static int16_t intern(struct sites *sites, const struct slice *functions, size_t count)
{
	for (; count && has_part(*functions, common_frames); count--)
		functions++;
	if (!count)
		return 0;

	const char *name = name_of(functions, count);

	ARRAY_EACH(site, sites->list)
		if (slice_equals(*functions, site->function) &&
		    site->name == (name ? name : site->function))
			return (int16_t)(site - sites->list.items + 1);
	if (sites->list.count == MAX_SITES)
		return 0;

	struct site *site = ARRAY_PUSH(sites->list);

	site->function = mem_copy(functions->data, functions->size);
	site->name = name ? name : site->function;
	return (int16_t)sites->list.count;
}

int16_t sites_find(struct sites *sites, const struct slice *functions, size_t count)
{
	uint64_t hash = 0xcbf29ce484222325ULL; /* FNV-1a */

	for (size_t i = 0; i < count; i++)
		for (size_t at = 0; at <= functions[i].size; at++)
			hash = (hash ^
				(uint8_t)(at < functions[i].size ? functions[i].data[at] : 0)) *
			       0x100000001b3ULL;

	uint32_t known = idmap_get(&sites->by_stack, hash);

	if (known)
		return (int16_t)(known - 1);

	int16_t id = intern(sites, functions, count);

	if (sites->by_stack.count < MAX_REMEMBERED_STACKS)
		idmap_put(&sites->by_stack, hash, id + 1);
	return id;
}

void sites_cleanup(struct sites *sites)
{
	ARRAY_EACH(site, sites->list)
		free(site->function);
	free(sites->list.items);
	idmap_cleanup(&sites->by_stack);
}
