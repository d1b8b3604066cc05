#include "analyzer/analysis/findings/whole_jobs.h"

#include "common/base/idmap.h"

typedef ARRAY(double) work_list;

/* The CPU time of each job that the cure reaches, in the order of their starts. */
static void list_work(const struct survey *survey, const struct finding *finding, work_list *out)
{
	AUTO(idmap) struct idmap numbers = { 0 };

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];
		uint32_t number = idmap_get(&numbers, thread->job_upid);

		if (!finding->cure.members[utid] ||
		    thread->job_upid == survey->threads[finding->parent].job_upid)
			continue;
		if (number && number <= out->count) {
			out->items[number - 1] += (double)thread->running_ns;
			continue;
		}
		*ARRAY_PUSH(*out) = (double)thread->running_ns;
		idmap_put(&numbers, thread->job_upid, out->count);
	}
}

/* Each job goes to the CPU that is free first. */
static double makespan_ns(const work_list *jobs, uint32_t cpus)
{
	AUTO(mem) double *ends_ns = mem_new(cpus, sizeof(*ends_ns));
	double last_ns = 0;

	ARRAY_EACH(work_ns, *jobs) {
		double *first = ends_ns;

		for (uint32_t cpu = 1; cpu < cpus; cpu++)
			first = ends_ns[cpu] < *first ? &ends_ns[cpu] : first;
		*first += *work_ns;
		last_ns = MAX(last_ns, *first);
	}
	return last_ns;
}

void whole_jobs_limit_cure(const struct survey *survey, struct finding *finding)
{
	AUTO(array) work_list jobs = { 0 };
	double total_ns = 0, longest_ns = 1;

	if (finding->kind != KIND_SERIAL || finding->is_widened ||
	    (finding_ran_alone(finding)
		     ? finding->lone_jobs <= 1 || finding_is_around_parallel_work(finding)
		     : finding->jobs <= 1))
		return;
	list_work(survey, finding, &jobs);
	ARRAY_EACH(work_ns, jobs) {
		total_ns += *work_ns;
		longest_ns = MAX(longest_ns, *work_ns);
	}
	/* One that has over half of the work has to be split. */
	if (total_ns < 2 * longest_ns)
		return;
	finding->cure.most_width = total_ns / longest_ns;
	finding->cure.width = MIN(finding->cure.width, total_ns / makespan_ns(&jobs, survey->cpus));
}
