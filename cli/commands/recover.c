#include <fcntl.h>
#include <sys/file.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/overwrite.h"
#include "collector/spool/output.h"
#include "common/base/mem.h"
#include "common/base/units.h"

#define PART ".part"

static const struct option_spec options[] = {
	{ "output", 'o', "FILE", "write it here, and leave the unfinished file as it is" },
	{ 0 },
};

static int open_spool(const char *path, const char *part, bool *is_part, struct error *err)
{
	int fd = open(part, O_RDONLY | O_CLOEXEC);

	*is_part = fd >= 0;
	if (fd < 0 && errno == ENOENT)
		fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		int rc = error_errno(err, "cannot read %s or %s", part, path);

		return error_remedy(err, rc, "Give the name that was given to \"percept start\".");
	}
	if (flock(fd, LOCK_EX | LOCK_NB) == 0)
		return fd;
	close(fd);
	error_describe(err, false, "%s is still being recorded", path);
	return error_remedy(err, -EBUSY, "Use \"percept stop\" or \"percept snapshot\".");
}

static void warn_of_damage(const struct damage *damage, const char *original, const char *suffix)
{
	AUTO(mem) char *text = damage_describe(damage);

	message_print("warning: %s The original is kept as %s%s.", text, original, suffix);
}

/* With -o, the unfinished file stays as it is. An earlier OUT would become OUT.old. */
static int check_output(const char *input, const char *output, struct error *err)
{
	AUTO(mem) char *old = output ? mem_printf("%s.old", output) : NULL;
	int rc = overwrite_check_input(input, output, err);

	return rc < 0 || !output || access(output, F_OK) < 0
		       ? rc
		       : overwrite_check_input(input, old, err);
}

static int run(const struct args *args, struct error *err)
{
	const struct invoker invoker = invoker_find();
	const char *given = args_operand(args, 0, DEFAULT_RECORDING),
		   *output = args_value(args, "output");
	size_t size = strlen(given), suffix = strlen(PART);
	AUTO(mem)
	char *path = mem_copy(given, size > suffix && strcmp(given + size - suffix, PART) == 0
					     ? size - suffix
					     : size);
	AUTO(mem) char *part = mem_printf("%s" PART, path);
	struct tracefile_finished finished = { 0 };
	bool is_part;
	int rc = invoker_cannot_read(&invoker, part) ? 0 : invoker_become(&invoker, err);
	AUTO(fd) int spool = rc < 0 ? rc : open_spool(path, part, &is_part, err);

	if (spool < 0)
		return spool;
	rc = check_output(is_part ? part : path, output, err);
	if (rc < 0)
		return rc;
	rc = output_finish_as(&(struct invoker){ 0 }, spool, output ? output : path, &finished,
			      err);
	if (rc == -EALREADY) {
		message_print("%s is already finished", path);
		return 0;
	}
	if (rc < 0)
		return error_wrap(err, rc, "cannot recover %s", is_part ? part : path);
	if (is_part && !output && !finished.damage.places)
		output_remove_part(part);
	message_print("recovered %s to %s%s", units_size((int64_t)finished.size).text,
		      output ? output : path,
		      finished.had_end ? ""
		      : finished.damage.places
			      ? "; its end is missing"
			      : "; its collector died, so the last second may be missing");
	if (finished.damage.places)
		warn_of_damage(&finished.damage, is_part ? part : path,
			       is_part || output ? "" : ".old");
	return 0;
}

const struct command recover_command = {
	.name = "recover",
	.group = GROUP_RECORD,
	.summary = "finish a recording whose collector died",
	.usage = "[FILE] [-o OUT]",
	.description = "Turns FILE.part into a standard trace.dat named FILE. Reports read an "
		       "unfinished recording as it is; other tools need this. A damaged piece is "
		       "skipped as a gap, and FILE.part is then kept.",
	.examples = "# after a crash\npercept recover web.dat\n"
		    "# when its own disk is full\npercept recover web.dat -o /tmp/web.dat",
	.options = { options },
	.max_operands = 1,
	.run = run,
};
