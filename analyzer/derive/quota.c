#include "analyzer/derive/quota.h"

#include "analyzer/store/query.h"
#include "common/base/embedded.h"

int quota_read(struct store *store, const struct focus *focus, double *cpus, double *period_ns,
	       struct error *err)
{
	STORE_LOCKED(store);
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, focus->recording_id,
				embedded_text("schema/queries/quota.sql"), &query, err);

	if (rc == 0)
		rc = query_next(query, err);
	*cpus = rc > 0 ? query_real(query, 0) : 0;
	*period_ns = rc > 0 ? query_real(query, 1) : 0;
	return MIN(rc, 0);
}
