#include "analyzer/derive/quota.h"

#include "analyzer/model/cgroup_name.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"
#include "common/base/mem.h"

int quota_read(struct store *store, const struct focus *focus, double *cpus, double *period_ns,
	       struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/quota.sql"), &query, err);

	if (rc == 0)
		rc = query_next(query, err);
	*cpus = rc > 0 ? query_real(query, 0) : 0;
	*period_ns = rc > 0 ? query_real(query, 1) : 0;
	return MIN(rc, 0);
}

static char *phrase_of(const char *path, const char *name, double cpus)
{
	AUTO(buffer) struct buffer text = { 0 };

	buffer_add_text(&text, *path || *name ? "the CPU quota" : "a cgroup's CPU quota");
	if (cpus > 0)
		buffer_printf(&text, " of %.3g CPU%s", cpus, cpus == 1 ? "" : "s");
	/* The machine's top cgroup has no quota, so this is the top of a cgroup namespace. */
	if (strcmp(path, "/") == 0) {
		buffer_add_text(&text, " on this container");
	} else if (*name) {
		buffer_printf(&text, " on %s", name);
	} else if (*path) {
		buffer_add_text(&text, " on ");
		cgroup_name_add(&text, path);
	}
	return buffer_take(&text);
}

int named_quota_read(struct named_quota *out, struct store *store, const struct focus *focus,
		     uint32_t utid, int64_t start_ts, int64_t end_ts, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/quota_of_thread.sql"), &query, err);

	if (rc < 0)
		return rc;
	query_bind_integer(query, ":utid", utid);
	query_bind_integer(query, ":start_ts", start_ts);
	query_bind_integer(query, ":end_ts", end_ts);
	rc = query_next(query, err);
	if (rc < 0)
		return rc;
	out->path = query_is_null(query, 0) ? NULL : mem_string(query_text(query, 0));
	out->is_listed = !query_is_null(query, 1);
	out->phrase = phrase_of(query_text(query, 0), query_text(query, 1), query_real(query, 2));
	return 0;
}

void named_quota_cleanup(struct named_quota *quota)
{
	free(quota->path);
	free(quota->phrase);
}
