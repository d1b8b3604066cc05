#include "tests/unit/analyzer/sampled.h"

#include <math.h>

#include "analyzer/ingest/jsonl/writer.h"

#define PERIOD_NS 5e6

static void write_event(void *lines, const struct event *event)
{
	jsonl_add_event(lines, 0, event);
}

struct sampled sampled_load(const char *script, const struct focus_request *request)
{
	struct sampled sampled = { 0 };
	AUTO(buffer) struct buffer lines = { 0 };
	AUTO(array) simulated_list accounts = { 0 };

	simulate_code(script, write_event, &lines, &accounts, &sampled.truth);
	sampled.store = story_load(lines.data, request);
	return sampled;
}

void sampled_cleanup(struct sampled *sampled)
{
	store_free(sampled->store);
	free(sampled->truth.items);
}

const struct simulated_function *sampled_truth(struct sampled *sampled, const char *function)
{
	return simulated_function(&sampled->truth, slice_of(function));
}

int64_t sampled_ns(const struct sampled *sampled, const char *function, const char *column)
{
	AUTO(mem)
	char *sql = mem_printf("SELECT %s FROM function_summary WHERE function = '%s'", column,
			       function);
	struct error err;
	int64_t ns = -1;

	ASSERT_INT(query_number(sampled->store, sql, &ns, &err), 0);
	return ns;
}

void assert_sampled(int64_t actual_ns, int64_t true_ns, const char *what, const char *file,
		    int line)
{
	bool is_near = fabs((double)(actual_ns - true_ns)) <= 3 * sqrt((double)true_ns * PERIOD_NS);

	assert_int(actual_ns, is_near ? actual_ns : true_ns, what, file, line);
}
