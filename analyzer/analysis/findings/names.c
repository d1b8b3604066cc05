#include "analyzer/analysis/findings/names.h"

#include "analyzer/analysis/jobs.h"
#include "common/base/embedded.h"
#include "common/base/mem.h"

static char *title_of(const struct name *name, const char *part, bool is_common)
{
	struct buffer title = { 0 };
	bool has_id = name->tid && (!name->is_main || is_common);

	buffer_printf(&title, "\"%s\"%s", name->label, part || has_id ? " (" : "");
	if (part)
		buffer_printf(&title, "in %s%s", part, has_id ? ", " : "");
	if (has_id)
		buffer_printf(&title, "%s %lld", name->is_main ? "pid" : "thread",
			      (long long)name->tid);
	buffer_add_text(&title, part || has_id ? ")" : "");
	return buffer_take(&title);
}

int name_read(struct name *name, const struct survey *survey, struct store *store, uint32_t utid,
	      struct error *err)
{
	const struct thread_facts *thread = &survey->threads[utid];
	bool is_part = thread->job_upid != survey->focus->threads[utid].upid;
	AUTO(query) struct query *query = NULL;
	AUTO(job_labels) struct job_labels labels = { .store = store };
	int rc = query_open(store, embedded_text("schema/queries/name.sql"), &query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":utid", utid);
	rc = query_next(query, err);
	if (rc <= 0) {
		*name = (struct name){ mem_string("unknown"), mem_string("an unknown thread"),
				       mem_string("unknown"), .is_main = true };
		return rc;
	}
	name->tid = query_integer(query, 1);
	name->is_main = query_integer(query, 2);
	name->role = mem_string(query_text(query, 3));
	if (thread->has_own_name && !thread->has_driver) {
		name->label = mem_string(query_text(query, 0));
	} else {
		rc = job_labels_read(&labels, thread->job_upid, &name->label, err);
		if (rc < 0)
			return rc;
	}
	name->title = title_of(
		name, is_part || (thread->has_own_name && thread->has_driver) ? name->role : NULL,
		query_integer(query, 4));
	return 0;
}

void name_cleanup(struct name *name)
{
	free(name->label);
	free(name->title);
	free(name->role);
}
