#include "analyzer/analysis/daemons.h"
#include "analyzer/analysis/replay/predict.h"
#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/whatif_question.h"

#define LABEL_WIDTH 10
/* With fewer samples than this, a share is uncertain by more than a fifth of itself. */
#define FEW_SAMPLES 25
/* Text calls a gain of less than this part none. */
#define NOISE_PARTS 1000

static const struct column columns[] = {
	{ .name = "cpus" },
	{ .name = "estimate_ns", .unit = UNIT_DURATION },
	{ .name = "lower_ns", .unit = UNIT_DURATION },
	{ .name = "upper_ns", .unit = UNIT_DURATION },
	{ .name = "speedup", .unit = UNIT_RATIO },
	{ .name = "wall_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "work_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "span_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "baseline_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "gain_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "daemon_ns", .audience = AUDIENCE_MACHINE },
	{ 0 },
};

static void question_cleanup(struct question *question)
{
	diagnosis_cleanup(&question->diagnosis);
	free(question->wider.threads);
	free(question->speedups);
	free(question->matches);
	graph_cleanup(&question->faster);
	free(question->function_samples);
}

static int choose_finding(struct question *question, size_t number, struct error *err)
{
	const struct diagnosis *diagnosis = &question->diagnosis;
	int64_t rank = question->options->fixes[number];
	struct cure *cure = &question->cures[number];

	if (diagnosis->survey.subject != SUBJECT_JOB) {
		error_describe(err, false, "a service has no wall time that a cure would shorten");
		return error_remedy(err, -EINVAL,
				    "\"percept why\" says for how long it was held back. For a job "
				    "within the recording, use --select.");
	}
	if (rank > (int64_t)diagnosis->findings.count) {
		error_describe(err, false, "there is no finding %lld", (long long)rank);
		return error_remedy(err, -ENOENT, "\"percept why\" lists %zu.",
				    diagnosis->findings.count);
	}
	*cure = diagnosis->findings.items[rank - 1].cure;
	question->scenario.cures[number] = cure;
	question->cpus = question->options->cpus ?: question->cpus + cure->added_cpus;
	question->saves_work |= cure->delays >> WAKE_DISK & 1 || cure->skips_locks;
	question->cures_slots |= cure->slots > 0;
	question->splits_work |= cure->fills_cpus;
	cure->added_cpus = 0;
	return 0;
}

static int find_speedups(const struct report *report, struct question *question, struct error *err)
{
	const struct whatif_options *options = question->options;
	uint32_t limit = report->focus->utid_limit;
	/* A daemon may run the same program as the job itself does. */
	struct focus anywhere = *report->focus;

	anywhere.has_all = true;
	question->scenario.speedups = question->speedups = mem_new(limit, sizeof(double));
	question->matches = mem_new(options->speedup_count * limit + limit, sizeof(bool));
	for (uint32_t utid = 0; utid < limit; utid++)
		question->speedups[utid] = 1;
	for (size_t i = 0; i < options->speedup_count; i++) {
		bool *matched = question->matches + (i + 1) * limit;
		int rc = focus_match(report->store, &anywhere, options->speedups[i].who, true,
				     matched, err);

		if (rc < 0)
			return rc;
		for (uint32_t utid = 0; utid < limit; utid++) {
			question->matches[utid] |= matched[utid];
			if (matched[utid])
				question->speedups[utid] = options->speedups[i].factor;
		}
	}
	return 0;
}

/* A daemon whose work is to be faster has to be replayed, and not just waited for. */
static int adopt_daemons(const struct report *report, struct question *question, struct error *err)
{
	struct survey *survey = &question->diagnosis.survey;
	struct focus *wider = &question->wider;

	*wider = *report->focus;
	wider->threads = mem_copy(wider->threads, wider->utid_limit * sizeof(*wider->threads));
	if (!daemons_adopt(survey, question->matches, wider->threads))
		return 0;
	survey_cleanup(survey);
	*survey = (struct survey){ .wants_slots = question->options->jobs };
	return survey_run(survey, report->store, wider, err);
}

static int study(const struct report *report, struct question *question, struct error *err)
{
	struct diagnosis *diagnosis = &question->diagnosis;
	int rc;

	diagnosis->graph.has_samples = question->options->function_count;
	if (question->options->fix_count) {
		rc = diagnosis_run(diagnosis, report->store, report->focus, err);
		for (size_t i = 0; i < question->options->fix_count && rc == 0; i++)
			rc = choose_finding(question, i, err);
	} else {
		diagnosis->survey.wants_slots = question->options->jobs;
		rc = survey_run(&diagnosis->survey, report->store, report->focus, err);
		if (rc == 0)
			rc = adopt_daemons(report, question, err);
	}
	return rc < 0 ? rc : diagnosis_build_graph(diagnosis, report->store, err);
}

static int speed_functions_up(struct report *report, struct question *question, struct error *err)
{
	const struct whatif_options *options = question->options;
	struct diagnosis *diagnosis = &question->diagnosis;

	if (!samples_count(diagnosis->survey.samples)) {
		error_describe(err, false,
			       "--speedup-func needs stacks, and this recording has none");
		return error_remedy(err, -ENODATA, "Record it again with --profile +code.");
	}
	question->function_samples = mem_new(options->function_count, sizeof(size_t));
	faster_build(&question->faster, &diagnosis->graph, &diagnosis->survey, options->functions,
		     options->function_count, question->function_samples);
	for (size_t i = 0; i < options->function_count; i++) {
		size_t count = question->function_samples[i];

		if (!count)
			report_warn(
				report,
				"--speedup-func %s changes nothing: no sample has that function. "
				"\"percept code\" lists those that were seen.",
				options->functions[i].who);
		else if (count < FEW_SAMPLES)
			report_warn(report, "Only %zu sample%s %s, so its gain is rough.", count,
				    count > 1 ? "s have" : " has", options->functions[i].who);
	}
	whatif_warn_of_unseen_turns(report, &diagnosis->survey);
	return spill_check(diagnosis->graph.spill, err);
}

static void add_row(struct table *table, const struct prediction *one, int64_t wall_ns)
{
	table_add_row(table, (struct cell[]){
				     cell_integer(one->cpus), cell_integer(one->estimate_ns),
				     cell_integer(one->lower_ns), cell_integer(one->upper_ns),
				     cell_real((double)one->baseline_ns / (double)one->estimate_ns),
				     cell_integer(wall_ns), cell_integer(one->work_ns),
				     cell_integer(one->span_ns), cell_integer(one->baseline_ns),
				     cell_integer(one->baseline_ns - one->estimate_ns),
				     cell_integer(one->daemon_ns) });
}

static void print_faster(const struct report *report, const struct question *question,
			 size_t number)
{
	const struct graph *graph = &question->diagnosis.graph;
	const bool *matched = question->matches + (number + 1) * graph->utid_limit;
	int64_t count = 0, work_ns = 0;

	for (uint32_t utid = 0; utid < graph->utid_limit; utid++) {
		count += matched[utid] && graph->threads[utid].work_ns;
		work_ns += matched[utid] ? graph->threads[utid].work_ns : 0;
	}
	if (count)
		phrase_print_fact(report, LABEL_WIDTH, "Faster",
				  "%s is %s thread%s, which had %s of CPU time",
				  question->options->speedups[number].who, units_count(count).text,
				  count > 1 ? "s" : "", units_duration(work_ns).text);
}

static void print_gain(const struct report *report, const struct question *question,
		       const struct table *answer)
{
	int64_t gain_ns = table_integer(answer, 0, "gain_ns");

	if (llabs(gain_ns) * NOISE_PARTS < table_integer(answer, 0, "baseline_ns"))
		gain_ns = 0;
	phrase_print_fact(
		report, LABEL_WIDTH, gain_ns < 0 ? "Loss" : "Gain",
		"%s, against %s for a replay with nothing changed (%s was recorded, on %u CPU%s)",
		gain_ns ? units_duration(llabs(gain_ns)).text : "none",
		units_duration(table_integer(answer, 0, "baseline_ns")).text,
		units_duration(table_integer(answer, 0, "wall_ns")).text,
		cpulist_count(&report->focus->usable_cpus),
		cpulist_count(&report->focus->usable_cpus) == 1 ? "" : "s");
	for (size_t i = 0; i < question->options->speedup_count; i++)
		print_faster(report, question, i);
	for (size_t i = 0; i < question->options->fix_count; i++) {
		int64_t rank = question->options->fixes[i];
		const struct finding *finding = &question->diagnosis.findings.items[rank - 1];

		phrase_print_fact(
			report, LABEL_WIDTH, "Cure", "for %s (finding %lld): %s%s",
			kind_name(finding->kind), (long long)rank, kind_cure(finding->kind),
			finding->is_widened ? ", and likewise for all that ran beside it" : "");
		if (question->options->fix_count == 1 && !question->options->cpus &&
		    !question->options->jobs && !question->options->speedup_count &&
		    !question->options->function_count &&
		    (gain_ns - finding->cost_ns) * SHARE_PARTS > gain_ns)
			phrase_print_fact(report, LABEL_WIDTH, "",
					  "The finding has %s: it counts only the time in which "
					  "that cause held up the end.",
					  units_duration(finding->cost_ns).text);
	}
}

static void print_assumptions(const struct report *report, const struct question *question)
{
	phrase_print_fact(
		report, LABEL_WIDTH, "Assumes",
		"Work, sleeps and I/O last as long as they did, %s. %s lock goes to its threads in "
		"the recorded order. The bounds allow for work that is %g times as fast or as "
		"slow.%s%s%s%s",
		question->scenario.keeps_losses
			? "and so do the waits behind other work or a quota"
			: "with nothing else running, no quota and no pinning",
		question->splits_work ? "A" : "There are as many threads as were recorded, and a",
		WORK_ALLOWANCE,
		question->diagnosis.survey.spin_edges.count
			? " Spinning is left out: with fewer CPUs than threads, it may cost more "
			  "than the bounds say."
			: "",
		question->saves_work
			? " A cured wait may save CPU time too. The lower bound allows the most "
			  "for that, so with many short waits it can be far too low."
			: "",
		question->options->function_count
			? " A faster function also waits less for the disk, timers and replies, "
			  "but not where it awaits them in an event loop, nor for the job's own "
			  "threads and children."
			: "",
		question->diagnosis.graph.has_one_slot
			? " Of jobs that ran in turn, each needs only those whose output it "
			  "names; the upper bound holds if each needs the one before."
			: "");
}

static void print_text(const struct report *report, const struct question *question,
		       const struct table *answer, struct table *curve)
{
	double daemon_ns = table_real(answer, 0, "daemon_ns"),
	       work_ns = table_real(answer, 0, "work_ns") + daemon_ns,
	       span_ns = table_real(answer, 0, "span_ns");
	AUTO(mem)
	char *daemons = daemon_ns * SHARE_PARTS > work_ns
				? mem_printf(", %s of it in processes that it did not start",
					     units_duration((int64_t)daemon_ns).text)
				: NULL;
	double busy = span_ns > 0 ? work_ns / span_ns : 0;
	/* Work that a cure splits has no chain of its own. */
	AUTO(mem)
	char *width = question->splits_work
			      ? NULL
			      : mem_printf("; it can keep %.*f CPUs busy", busy < 10, busy);

	report_print_warnings(report);
	phrase_print_fact(report, LABEL_WIDTH, "Estimate", "%s on %d CPU%s (between %s and %s)",
			  units_duration(table_integer(answer, 0, "estimate_ns")).text,
			  (int)table_integer(answer, 0, "cpus"),
			  table_integer(answer, 0, "cpus") == 1 ? "" : "s",
			  units_duration(table_integer(answer, 0, "lower_ns")).text,
			  units_duration(table_integer(answer, 0, "upper_ns")).text);
	print_gain(report, question, answer);
	phrase_print_fact(report, LABEL_WIDTH, "Work", "%s of CPU time%s",
			  units_duration((int64_t)work_ns).text, daemons ?: "");
	phrase_print_fact(report, LABEL_WIDTH, "Span",
			  "%s: the longest chain, which no number of CPUs shortens%s%s",
			  units_duration((int64_t)span_ns).text,
			  question->diagnosis.graph.most_slots && !question->cures_slots
				  ? " without more job slots"
				  : "",
			  width ?: "");
	phrase_add_bars(report, curve, "speedup", 0);
	report_print_table(report, curve, NULL);
	fputc('\n', report->terminal.stream);
	print_assumptions(report, question);
}

int report_whatif(struct report *report, const struct whatif_options *options, struct error *err)
{
	const struct focus *focus = report->focus;
	int64_t usable = MAX(cpulist_count(&focus->usable_cpus), 1);
	AUTO(question)
	struct question question = { options, options->cpus ?: usable,
				     .scenario = { (double)usable, .slots = options->jobs } };
	struct table *answer = table_new("whatif", columns), *points = table_new("curve", columns);
	struct curve curve;

	report_add(report, answer);
	report_add(report, points);
	buffer_add_text(&report->queries, "-- With no change but --cpus, the curve is a table.\n"
					  "SELECT * FROM whatif;\n");

	/* A change to the program alone leaves it on the same machine, beside the same work. */
	question.scenario.keeps_losses =
		options->fix_count ||
		(!options->cpus &&
		 (options->speedup_count || options->function_count || options->jobs));

	int rc = focus_require_wakers(focus, "a replay", err);

	if (rc == 0)
		rc = find_speedups(report, &question, err);
	if (rc == 0)
		rc = study(report, &question, err);
	if (rc == 0 && options->function_count)
		rc = speed_functions_up(report, &question, err);
	if (rc == 0)
		rc = predict_curve(options->function_count ? &question.faster
							   : &question.diagnosis.graph,
				   &question.scenario, question.cpus, &curve, err);
	if (rc != 0)
		return rc;
	whatif_warn_of_options(report, &question);
	if (curve.misfit)
		report_warn(report,
			    "A replay with nothing changed takes %.1f times as long as the run "
			    "did, so it has waits that the job lacks. Do not trust the estimate or "
			    "the gain; the lower bound allows for that.",
			    curve.misfit);
	for (const struct prediction *one = curve.points; one < curve.points + curve.count; one++) {
		add_row(points, one, focus_wall_ns(focus));
		if (one->cpus == question.cpus)
			add_row(answer, one, focus_wall_ns(focus));
	}
	if (report->sort || report->limit != REPORT_NO_LIMIT)
		rc = report_order(report, points, 0, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	print_text(report, &question, answer, points);
	return 0;
}
