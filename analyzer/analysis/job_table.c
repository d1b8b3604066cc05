#include "analyzer/analysis/job_table.h"

#include "analyzer/analysis/jobs.h"
#include "analyzer/analysis/slack.h"
#include "analyzer/store/rows.h"

struct job_sums {
	bool is_listed;
	bool lacks_slack; /* no one figure tells it: others kept holding it back, or it only polled
			   */
	int64_t start_ts, end_ts, running_ns, path_ns, slack_ns;
};

static void add_thread(struct job_sums *job, const struct survey *survey,
		       const struct thread_facts *thread, int64_t path_ns, int64_t slack_ns)
{
	const struct focus *focus = survey->focus;

	if (!job->is_listed)
		*job = (struct job_sums){ true, false, focus->wall_end_ts, focus->wall_start_ts,
					  .slack_ns = SLACK_UNLIMITED };
	job->start_ts = MIN(job->start_ts, MAX(thread->start_ts, focus->wall_start_ts));
	job->end_ts = MAX(job->end_ts, MIN(thread->end_ts, focus->wall_end_ts));
	job->running_ns += thread->running_ns;
	job->path_ns += path_ns;
	job->lacks_slack |= thread->waited[OTHER_NAME].count - thread->waited_in_process.count >=
				    REPEATED_WAKES &&
			    !thread->first_child && thread->is_main;
	job->lacks_slack |= thread->is_in_poll || survey->threads[thread->creator].is_in_poll;
	job->slack_ns = path_ns ? 0 : MIN(job->slack_ns, slack_ns);
}

/* A daemon's children have no recorded arguments, but its client's say what they worked on. */
static int add_client(struct job_labels *labels, uint32_t upid, char **label, struct error *err)
{
	if (strchr(*label, ' '))
		return 0;

	AUTO(mem) char *client = NULL;
	AUTO(mem) char *plain = *label;
	int rc = job_labels_read(labels, upid, &client, err);

	*label = mem_printf("%s for %s", plain, client);
	return rc;
}

int job_table_write(const struct survey *survey, const int64_t *path_ns, const int64_t *slack_ns,
		    const uint32_t *clients, struct store *store, struct error *err)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) struct job_sums *jobs = mem_new(focus->upid_limit, sizeof(*jobs));
	AUTO(job_labels) struct job_labels labels = { .store = store };
	AUTO(rows)
	struct rows *rows = rows_new(
		store, "job",
		"recording_id, upid, label, start_ts, end_ts, running_ns, path_ns, slack_ns");
	int rc = job_labels_expect_many(&labels, focus->upid_limit, err);

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		if (survey->threads[utid].role || path_ns[utid])
			add_thread(&jobs[survey->threads[utid].job_upid], survey,
				   &survey->threads[utid], path_ns[utid], slack_ns[utid]);
	for (uint32_t upid = 1; upid < focus->upid_limit && rc == 0; upid++) {
		const struct job_sums *job = &jobs[upid];
		AUTO(mem) char *label = NULL;

		if (!job->is_listed)
			continue;
		rc = job_labels_read(&labels, upid, &label, err);
		if (rc == 0 && clients[upid])
			rc = add_client(&labels, clients[upid], &label, err);
		rows_integer(rows, focus->recording_id);
		rows_integer(rows, upid);
		rows_text(rows, label);
		rows_integer(rows, job->start_ts);
		rows_integer(rows, job->end_ts);
		rows_integer(rows, job->running_ns);
		rows_integer(rows, job->path_ns);
		rows_integer_if(rows,
				job->slack_ns < SLACK_UNLIMITED &&
					(job->path_ns || !job->lacks_slack),
				job->slack_ns);
	}
	return rc < 0 ? rc : rows_finish(rows, err);
}
