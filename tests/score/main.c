/*
 * score [-n SEEDS] [-f FIRST_SEED] [-w FOLDER] PERCEPT [KIND...]
 *
 * Scores percept's findings on the corpus, or on the kinds that match the globs. -w also writes
 * each case into a folder and shows it, missed or not. Exits with 1 if a target is missed, and with
 * 2 if there is no score.
 */
#include <err.h>
#include <fnmatch.h>
#include <stdio.h>

#include "common/base/units.h"
#include "tests/score/judge.h"

#define SHOWN_FINDINGS 5

static const struct kind *const corpus[] = { healthy_kinds, single_kinds, mixed_kinds,
					     service_kinds };

static const struct {
	const char *name, *meaning;
	int target_percent; /* 0 for a figure that is only shown */
} figures[FIGURE_COUNT] = {
	[FIGURE_TOP] = { "top", "top finding has the right kind and culprit", 95 },
	[FIGURE_HEALTHY] = { "healthy", "healthy case has no finding", 100 },
	[FIGURE_COST] = { "cost", "cost_ns is within 15% of the true gain", 90 },
	[FIGURE_ORDER] = { "order", "several causes are all listed, in order", 100 },
	[FIGURE_SUM] = { "sum", "findings sum to no more than the wall time", 0 },
	[FIGURE_ONLY] = { "only", "no finding is listed but the true ones", 0 },
};

struct options {
	int seeds, first_seed;
	const char *folder, *percept;
	char **globs;
};

static int parse_count(const char *text)
{
	int64_t count;

	if (!units_parse_count(text, &count) || count > INT32_MAX / 2)
		errx(2, "not a count: %s", text);
	return (int)count;
}

static struct options parse_options(int argc, char **argv)
{
	struct options options = { .seeds = 1, .first_seed = 1 };

	for (int option; (option = getopt(argc, argv, "n:f:w:")) != -1;) {
		if (option == 'n')
			options.seeds = parse_count(optarg);
		else if (option == 'f')
			options.first_seed = parse_count(optarg);
		else if (option == 'w')
			options.folder = optarg;
		else
			exit(2);
	}
	if (optind == argc)
		errx(2, "usage: score [-n SEEDS] [-f FIRST_SEED] [-w FOLDER] PERCEPT [KIND...]");
	options.percept = argv[optind];
	options.globs = argv + optind + 1;
	return options;
}

static bool is_chosen(const struct options *options, const struct kind *kind)
{
	for (char **glob = options->globs; *glob; glob++)
		if (fnmatch(*glob, kind->name, 0) == 0)
			return true;
	return !*options->globs;
}

static void add_tally(struct tally *sum, const struct tally *part)
{
	for (int figure = 0; figure < FIGURE_COUNT; figure++) {
		sum->right[figure] += part->right[figure];
		sum->total[figure] += part->total[figure];
	}
}

static void describe_cause(struct buffer *out, const struct trial *trial, const struct cause *cause)
{
	buffer_printf(out, "      true   %-20s %8s ", cause->kind,
		      trial->is_service ? "" : units_duration(cause->gain_ns).text);
	for (int role = 0; ROLE(role) != ANY_QUEUED_THREAD; role++)
		if (cause->culprits & ROLE(role))
			buffer_printf(out, " r%d", role);
	buffer_printf(out, "%s%s%s\n",
		      cause->culprits == ANY_QUEUED_THREAD ? " a thread that queued" : "",
		      cause->interrupt ? ", naming " : "",
		      cause->interrupt ? cause->interrupt : "");
}

/* Culprits are shown by their roles' labels in the case's script. */
static void describe_case(struct buffer *out, const struct trial *trial,
			  const finding_list *findings, const char *missed)
{
	buffer_printf(out, "    seed %d, %d CPUs, %s%s%s\n", trial->seed, trial->cpus,
		      units_duration(trial->wall_ns).text, *missed ? ": missed" : "", missed);
	for (int i = 0; i < trial->cause_count; i++)
		describe_cause(out, trial, &trial->causes[i]);
	for (size_t i = 0; i < findings->count && i < SHOWN_FINDINGS; i++) {
		const struct finding *finding = &findings->items[i];
		const struct simulated_task *culprit = trial_task(trial, finding->tid);

		buffer_printf(out, "      found  %-20s %8s  %-4s %.70s\n", finding->kind,
			      units_duration(finding->cost_ns).text, culprit ? culprit->label : "-",
			      finding->text);
	}
}

static struct tally score_case(const struct options *options, const struct kind *kind, int seed,
			       struct buffer *details)
{
	AUTO(trial) struct trial trial;
	AUTO(array) finding_list findings = { 0 };
	AUTO(buffer) struct buffer missed = { 0 };

	trial_init(&trial, kind, seed);
	if (options->folder)
		answer_save_case(options->folder, &trial);
	answer_get(options->percept, &trial, &findings);

	struct tally tally = judge(&trial, &findings);

	for (int figure = 0; figure < FIGURE_COUNT; figure++)
		if (tally.right[figure] < tally.total[figure])
			buffer_printf(&missed, " %s", figures[figure].name);
	if (missed.size || options->folder)
		describe_case(details, &trial, &findings, buffer_text(&missed));
	return tally;
}

static struct tally score_kind(const struct options *options, const struct kind *kind)
{
	AUTO(buffer) struct buffer details = { 0 };
	struct tally sum = { 0 };

	for (int i = 0; i < options->seeds; i++) {
		struct tally tally = score_case(options, kind, options->first_seed + i, &details);

		add_tally(&sum, &tally);
	}
	printf("%-28s", kind->name);
	for (int figure = 0; figure < FIGURE_COUNT; figure++)
		if (sum.total[figure] && figures[figure].target_percent)
			printf("  %s %d/%d", figures[figure].name, sum.right[figure],
			       sum.total[figure]);
	printf("\n%s", buffer_text(&details));
	fflush(stdout);
	return sum;
}

/* Whether every target is met. */
static bool print_figures(const struct tally *sum)
{
	bool are_met = true;

	putchar('\n');
	for (int figure = 0; figure < FIGURE_COUNT; figure++) {
		int right = sum->right[figure], total = sum->total[figure];
		int target = figures[figure].target_percent;
		bool is_met = right * 100 >= total * target;

		if (!total)
			continue;
		printf("%-8s %-43s %5d/%-5d %5.1f%%", figures[figure].name, figures[figure].meaning,
		       right, total, 100.0 * right / total);
		if (target)
			printf("  target %3d%%  %s", target, is_met ? "met" : "MISSED");
		putchar('\n');
		are_met &= is_met;
	}
	return are_met;
}

int main(int argc, char **argv)
{
	struct options options = parse_options(argc, argv);
	struct tally sum = { 0 };

	for (size_t i = 0; i < LENGTH_OF(corpus); i++) {
		for (const struct kind *kind = corpus[i]; kind->name; kind++) {
			if (!is_chosen(&options, kind))
				continue;

			struct tally tally = score_kind(&options, kind);

			add_tally(&sum, &tally);
		}
	}
	if (!sum.total[FIGURE_SUM])
		errx(2, "no case was chosen");
	return print_figures(&sum) ? 0 : 1;
}
