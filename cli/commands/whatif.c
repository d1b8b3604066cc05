#include "analyzer/analysis/replay/replay.h"
#include "analyzer/report/diagnosis.h"
#include "cli/command.h"
#include "cli/reading.h"

static const struct option_spec options[] = {
	{ "cpus", 0, "N", "on this many CPUs (default: as many as were usable)" },
	{ "speedup", 0, "WHO=FACTOR", "with these threads this many times as fast; repeatable" },
	{ "speedup-func", 0, "NAME=FACTOR", "likewise with a function, and all that it calls" },
	{ "jobs", 0, "N", "with this many job slots, as with make -jN" },
	{ "fix", 0, "RANK", "with that finding of \"percept why\" cured; repeatable" },
	{ 0 },
};

#define MOST_FACTOR 1e6
#define MOST_JOBS 1000000

typedef ARRAY(struct speedup) speedup_list;

static void speedup_list_cleanup(speedup_list *speedups)
{
	ARRAY_EACH(speedup, *speedups)
		free((char *)speedup->who);
	free(speedups->items);
}

static int parse_speedup(const char *text, const char *usage, struct speedup *out,
			 struct error *err)
{
	const char *equals = strrchr(text, '=');
	char *end = NULL;

	out->factor = equals ? strtod(equals + 1, &end) : 0;
	if (!end || equals == text || end[*end == 'x'] ||
	    !(out->factor >= 1 / MOST_FACTOR && out->factor <= MOST_FACTOR))
		return error_misuse(err, "%s, not \"%s\"", usage, text);
	out->who = mem_copy(text, equals - text);
	return 0;
}

struct ranks {
	int64_t items[MAX_CURES];
	size_t count;
};

static int add_rank(struct ranks *ranks, const char *text, struct error *err)
{
	int64_t rank;

	if (!units_parse_count(text, &rank) || rank < 1)
		return error_misuse(err, "--fix takes the rank of a finding, from 1");
	ARRAY_EACH(given, *ranks)
		if (*given == rank)
			return 0;
	if (ranks->count == MAX_CURES)
		return error_misuse(err, "--fix cures at most %d findings at once", MAX_CURES);
	ranks->items[ranks->count++] = rank;
	return 0;
}

static int run(const struct args *args, struct error *err)
{
	AUTO(speedup_list) speedup_list speedups = { 0 };
	AUTO(speedup_list) speedup_list functions = { 0 };
	AUTO(reading) struct reading reading = { 0 };
	int64_t cpus = 0, jobs = 0;
	struct ranks fixes = { 0 };
	int rc = args_count(args, "cpus", &cpus, err);

	if (rc == 0 && args_has(args, "cpus") && (cpus < 1 || cpus > MAX_CPUS))
		return error_misuse(err, "--cpus takes a number from 1 to %d", MAX_CPUS);
	if (rc == 0)
		rc = args_count(args, "jobs", &jobs, err);
	if (rc == 0 && args_has(args, "jobs") && (jobs < 1 || jobs > MOST_JOBS))
		return error_misuse(err, "--jobs takes a number from 1 to %d", MOST_JOBS);
	ARRAY_EACH(option, args->options)
		if (rc == 0 && strcmp(option->name, "fix") == 0)
			rc = add_rank(&fixes, option->value, err);
		else if (rc == 0 && strcmp(option->name, "speedup") == 0)
			rc = parse_speedup(option->value,
					   "--speedup takes WHO=FACTOR, such as cc1=2",
					   ARRAY_PUSH(speedups), err);
		else if (rc == 0 && strcmp(option->name, "speedup-func") == 0)
			rc = parse_speedup(option->value,
					   "--speedup-func takes NAME=FACTOR, such as parse=2",
					   ARRAY_PUSH(functions), err);
	if (rc == 0)
		rc = reading_open(&reading, args, args_operand(args, 0, NULL), err);
	return rc < 0 ? rc
		      : report_whatif(&reading.report,
				      &(struct whatif_options){ cpus, speedups.items,
								speedups.count, jobs, fixes.items,
								fixes.count, functions.items,
								functions.count },
				      err);
}

const struct command whatif_command = {
	.name = "whatif",
	.group = GROUP_DIAGNOSE,
	.summary = "predict the wall time with a finding cured, other CPUs or a faster step",
	.usage = "[FILE] [--fix RANK]... [--cpus N] [--jobs N] [--speedup WHO=FACTOR]... "
		 "[--speedup-func NAME=FACTOR]... [OPTIONS]",
	.description =
		"Replays the recorded dependencies. WHO is as for --select, and its CPU time is "
		"divided by FACTOR. NAME is a function as \"percept code\" lists it, or a glob. "
		"The gain is against a replay with nothing changed. A parent "
		"that kept a fixed number of children alive keeps that limit, unless --jobs sets "
		"another.",
	.examples = "# what would mending the top finding gain?\npercept whatif --fix 1\n# is a "
		    "larger machine worth it?\npercept whatif --cpus 16 --jobs 16\n# is a faster "
		    "linker?\npercept whatif --speedup ld=2\n# is a faster function?\npercept "
		    "whatif --speedup-func merge_strings=2",
	.options = { options, READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
