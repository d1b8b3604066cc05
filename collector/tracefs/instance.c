#include "collector/tracefs/instance.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <tracefs.h>

#include "collector/os/kernel_release.h"
#include "collector/os/sysfile.h"
#include "collector/tracefs/control_file.h"
#include "collector/tracefs/tracing.h"
#include "common/base/units.h"

/* 8 MB hold a third of a second at the highest rate that a CPU can switch. */
#define DEFAULT_BUFFER_BYTES (8LL << 20)
#define LEAST_DEFAULT_BUFFER_BYTES (1LL << 20)
/* By default, all CPUs' buffers together take no more than this part of the memory. */
#define MEMORY_PARTS 32
#define MAX_WAKE_PERCENT 25
#define CREATE_ATTEMPTS 5

static int64_t memory_bytes(void)
{
	return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

int64_t instance_default_buffer_bytes(void)
{
	int64_t share = memory_bytes() / MEMORY_PARTS / sysconf(_SC_NPROCESSORS_ONLN);

	return MAX(MIN(share, DEFAULT_BUFFER_BYTES), LEAST_DEFAULT_BUFFER_BYTES);
}

static int open_file(const struct instance *instance, const char *file, int flags)
{
	return control_file_open(instance->tracefs, file, flags);
}

int instance_set(struct instance *instance, const char *file, const char *value, struct error *err)
{
	if (!control_file_replace(instance->tracefs, file, value))
		return error_errno(err, "cannot set %s in the trace instance", file);
	return 0;
}

/*
 * The lock is taken first, because closing free_buffer would stop a recording that is using the
 * instance.
 */
static int use_group_instance(struct instance *instance, struct error *err)
{
	tracefs_instance_free(instance->tracefs);
	instance->tracefs = tracefs_instance_exists(GROUP_INSTANCE)
				    ? tracefs_instance_create(GROUP_INSTANCE)
				    : NULL;
	instance->lock = instance->tracefs ? open_file(instance, "tracing_on", O_WRONLY) : -1;
	if (instance->lock < 0) {
		error_describe(err, false, "cannot make a trace instance: Permission denied");
		return error_remedy(err, -EACCES, "See \"percept doctor\".");
	}
	if (flock(instance->lock, LOCK_EX | LOCK_NB) < 0) {
		close(fd_take(&instance->lock));
		error_describe(err, false, "the group's trace instance is in use");
		return error_remedy(err, -EBUSY,
				    "Wait for that recording, or run percept with sudo.");
	}
	instance->free_buffer = open_file(instance, "free_buffer", O_WRONLY);
	if (instance->free_buffer < 0 ||
	    !control_file_replace(instance->tracefs, "set_event", "") ||
	    !control_file_replace(instance->tracefs, "trace", ""))
		return error_errno(err, "cannot reset the group's trace instance");
	return 0;
}

int instance_append(struct instance *instance, const char *file, const char *value,
		    struct error *err)
{
	if (!control_file_append(instance->tracefs, file, value))
		return error_errno(err, "cannot add to %s in the trace instance", file);
	return 0;
}

/* Until a file in it is open, another percept may take the instance for an orphan. */
static int create(struct instance *instance, const char *name, struct error *err)
{
	for (int attempt = 0; attempt < CREATE_ATTEMPTS; attempt++) {
		tracefs_instance_free(instance->tracefs);
		instance->tracefs = tracefs_instance_create(name);
		if (instance->tracefs)
			instance->free_buffer = open_file(instance, "free_buffer", O_WRONLY);
		if (instance->free_buffer >= 0)
			return 0;
		if (errno != ENOENT && errno != ENODEV)
			break;
	}

	if (errno == EACCES) {
		if (instance->tracefs)
			tracefs_instance_destroy(instance->tracefs);
		return use_group_instance(instance, err);
	}

	int rc = error_errno(err, "cannot make a trace instance");

	return error_remedy(err, rc, "See \"percept doctor\".");
}

static int set_buffer(struct instance *instance, int64_t wake_bytes, struct error *err)
{
	int64_t bytes = instance->buffer_bytes, cpus = sysconf(_SC_NPROCESSORS_ONLN);
	AUTO(mem) char *kilobytes = mem_printf("%lld", (long long)MAX(bytes >> 10, 1));
	/* It is never 0, or the events of the reader's own wake-ups would wake it again. */
	int64_t wake_percent = MAX(MIN(wake_bytes / (bytes / 100 + 1), MAX_WAKE_PERCENT), 1);
	AUTO(mem) char *percent = mem_printf("%d", (int)wake_percent);

	if (bytes > memory_bytes() / 2 / cpus) {
		error_describe(err, false, "%s for each of %lld CPUs is over half of the memory",
			       units_size(bytes).text, (long long)cpus);
		return error_remedy(err, -ENOMEM, "Give a smaller --buffer-size.");
	}

	int rc = instance_set(instance, "buffer_size_kb", kilobytes, err);

	if (rc < 0)
		return error_remedy(err, rc, "Give a smaller --buffer-size.");
	instance->wake_bytes = bytes / 100 * wake_percent;
	rc = instance_set(instance, "buffer_percent", percent, err);
	return rc < 0 ? error_remedy(err, rc, OLDEST_LINUX_REMEDY) : 0;
}

/*
 * A new instance has the options of the top one. record-cmd and record-tgid are left alone, as the
 * kernel applies a change of those to every instance.
 */
static int set_options(struct instance *instance, struct error *err)
{
	static const char *const needed[][2] = {
		{ "tracing_on", "0" },	      { "options/disable_on_free", "1" },
		{ "options/overwrite", "1" }, { "options/markers", "1" },
		{ "trace_clock", "mono" },
	};
	struct error ignored;
	int rc = 0;

	for (size_t i = 0; i < LENGTH_OF(needed) && rc == 0; i++)
		rc = instance_set(instance, needed[i][0], needed[i][1], err);
	instance_set(instance, "options/stacktrace", "0", &ignored);
	instance_set(instance, "options/userstacktrace", "0", &ignored);
	return rc;
}

static int read_header(struct instance *instance, struct error *err)
{
	struct tracefile_header *header = &instance->header;
	struct cpulist possible = sysfile_cpus("possible");

	header->clock = "mono";
	header->header_page =
		slice_of(tracefs_instance_file_read(instance->tracefs, "events/header_page", NULL));
	header->header_event = slice_of(
		tracefs_instance_file_read(instance->tracefs, "events/header_event", NULL));
	if (!header->header_page.data || !header->header_event.data)
		return error_errno(err, "cannot read the layout of trace pages");

	/* The last field of header_page is the data, which fills the rest of the page. */
	const char *data = strstr(header->header_page.data, " data;");
	const char *offset = data ? strstr(data, "offset:") : NULL;
	const char *size = data ? strstr(data, "size:") : NULL;

	if (!offset || !size)
		return error_set(err, -EBADMSG, "this kernel's trace pages have an unknown layout");
	header->page_size = sysfile_number(offset, "offset:") + sysfile_number(size, "size:");
	for (unsigned cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpulist_has(&possible, cpu))
			header->cpu_count = cpu + 1;
	return 0;
}

int instance_new(const char *name, int64_t buffer_bytes, int64_t wake_bytes, struct instance **out,
		 struct error *err)
{
	AUTO(instance) struct instance *instance = mem_new(1, sizeof(*instance));

	instance->free_buffer = instance->tracing_on = instance->marker = instance->lock = -1;
	instance->buffer_bytes = buffer_bytes;

	int rc = create(instance, name, err);

	if (rc == 0)
		rc = set_options(instance, err);
	if (rc == 0)
		rc = set_buffer(instance, wake_bytes, err);
	if (rc == 0)
		rc = read_header(instance, err);
	if (rc < 0)
		return rc;
	instance->tracing_on = open_file(instance, "tracing_on", O_WRONLY);
	instance->marker = open_file(instance, "trace_marker", O_WRONLY);
	if (instance->tracing_on < 0 || instance->marker < 0)
		return error_errno(err, "cannot open the trace instance's files");
	*out = MOVE(instance);
	return 0;
}

void instance_free(struct instance *instance)
{
	if (!instance)
		return;
	fd_cleanup(&instance->marker);
	fd_cleanup(&instance->tracing_on);
	fd_cleanup(&instance->free_buffer);
	if (instance->lock >= 0)
		control_file_replace(instance->tracefs, "set_event", "");
	fd_cleanup(&instance->lock);
	tracefs_instance_free(instance->tracefs);
	free((char *)instance->header.header_page.data);
	free((char *)instance->header.header_event.data);
	free(instance);
}

bool instance_read_format(const struct instance *instance, const char *system, const char *event,
			  struct buffer *out)
{
	AUTO(mem) char *file = control_file_of_event(system, event, "format");
	AUTO(mem) char *format = tracefs_instance_file_read(instance->tracefs, file, NULL);

	buffer_truncate(out, 0);
	buffer_printf(out, "%s%c%s", system, '\0', format ? format : "");
	return format != NULL;
}

bool instance_set_event(struct instance *instance, const char *system, const char *event,
			const char *file, const char *value)
{
	AUTO(mem) char *path = control_file_of_event(system, event, file);

	/* Truncating a trigger file would clear it. */
	return control_file_append(instance->tracefs, path, value);
}

/*
 * Before Linux 5.17 and its backports, the trigger writes to the top-level buffer. Only a trial
 * tells: one marker with one stack must leave two entries here.
 */
bool instance_takes_stacks(struct instance *instance)
{
	struct utsname system;

	uname(&system);
	if (kernel_release_is_at_least(system.release, 5, 17))
		return true;
	if (!instance_set_event(instance, "ftrace", "print", "trigger", "stacktrace:1"))
		return false;
	instance_set_tracing(instance, true);

	bool has_stack =
		write(instance->marker, "\n", 1) == 1 && instance_count(instance).events == 2;

	instance_set_tracing(instance, false);
	instance_set_event(instance, "ftrace", "print", "trigger", "!stacktrace:1");
	control_file_replace(instance->tracefs, "trace", "");
	return has_stack;
}

void instance_set_tracing(struct instance *instance, bool on)
{
	(void)!write(instance->tracing_on, on ? "1" : "0", 1);
}

int instance_mark(struct instance *instance, const struct marker *marker, struct error *err)
{
	AUTO(buffer) struct buffer lines = { 0 };

	marker_format(marker, &lines);
	for (const char *line = buffer_text(&lines), *end; (end = strchr(line, '\n'));
	     line = end + 1)
		if (write(instance->marker, line, end + 1 - line) < 0)
			return error_errno(err, "cannot write to the trace marker");
	return 0;
}

int instance_open_cpu(const struct instance *instance, unsigned cpu)
{
	AUTO(mem) char *file = mem_printf("per_cpu/cpu%u/trace_pipe_raw", cpu);

	return open_file(instance, file, O_RDONLY | O_NONBLOCK);
}

struct instance_counts instance_count(const struct instance *instance)
{
	struct instance_counts counts = { 0 };

	for (unsigned cpu = 0; cpu < instance->header.cpu_count; cpu++) {
		AUTO(mem) char *file = mem_printf("per_cpu/cpu%u/stats", cpu);
		AUTO(mem) char *stats = tracefs_instance_file_read(instance->tracefs, file, NULL);

		if (!stats)
			continue;
		counts.events +=
			sysfile_number(stats, "entries:") + sysfile_number(stats, "read events:");
		counts.lost += sysfile_number(stats, "overrun:") +
			       sysfile_number(stats, "commit overrun:") +
			       sysfile_number(stats, "dropped events:");
	}
	return counts;
}
