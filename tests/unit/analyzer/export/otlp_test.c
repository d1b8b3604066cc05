#include "analyzer/export/export.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

#define SPANS "/resourceSpans/0/scopeSpans/0/spans/"
#define TRACE "0af7651916cd43dd8448eb211c80319c"
#define PARENT "b7ad6b7169203331"

/* The spans are make, cc, compile and load. */
static const char *export_build(struct capture *out, const char *traceparent)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);
	const struct otlp_options options = { .traceparent = traceparent,
					      .stream = capture_stream(out) };
	struct error err;

	ASSERT_INT(export_otlp(store, &options, &err), 0);
	return capture_text(out);
}

static void a_span_has_its_times_and_a_failed_one_its_status(void)
{
	AUTO(capture) struct capture out = { 0 };
	const char *json = export_build(&out, NULL);

	ASSERT_JSON(json, SPANS "0/status", "absent");
	ASSERT_JSON(json, SPANS "1/status", "{'code':2,'message':'exit 1'}");
	ASSERT_JSON(json, SPANS "1/startTimeUnixNano", "'1005'");
	ASSERT_JSON(json, SPANS "1/endTimeUnixNano", "'1090'");
	ASSERT_JSON(json, SPANS "1/attributes/5",
		    "{'key':'process.command_args','value':{'arrayValue':{'values':[{'stringValue':"
		    "'cc'},{'stringValue':'a.c'}]}}}");
	ASSERT_JSON(json, SPANS "3/name", "'load'");
	ASSERT_JSON(json, SPANS "4", "absent");
}

static void a_valid_traceparent_is_adopted(void)
{
	AUTO(capture) struct capture out = { 0 };
	const char *json = export_build(&out, "00-" TRACE "-" PARENT "-01");

	ASSERT_JSON(json, SPANS "0/parentSpanId", "'" PARENT "'");
	ASSERT_JSON(json, SPANS "3/traceId", "'" TRACE "'");
}

static void an_invalid_traceparent_changes_nothing(void)
{
	static const char *const invalid[] = { "",
					       "00-" TRACE,
					       "ff-" TRACE "-" PARENT "-01",
					       "00-" TRACE "-0000000000000000-01",
					       "00-00000000000000000000000000000000-" PARENT "-01",
					       "00-" TRACE "-" PARENT "-zz" };
	AUTO(capture) struct capture plain = { 0 }, out = { 0 };

	ASSERT_JSON(export_build(&plain, NULL), SPANS "0/parentSpanId", "absent");
	for (size_t i = 0; i < LENGTH_OF(invalid); i++)
		ASSERT_TEXT(export_build(&out, invalid[i]), capture_text(&plain));
}

struct receiver {
	int requests, answer;
};

static int receive(void *context, struct slice request, struct error *err UNUSED)
{
	struct receiver *receiver = context;
	AUTO(mem) char *json = mem_copy(request.data, request.size);

	receiver->requests++;
	ASSERT_JSON(json, SPANS "511/kind", "1");
	ASSERT_JSON(json, SPANS "512", "absent");
	return receiver->answer;
}

/* One process and 1,023 calls fill two requests exactly, so no empty third one may follow. */
static void spans_are_posted_in_batches_until_one_fails(void)
{
	AUTO(buffer) struct buffer lines = { 0 };
	struct receiver willing = { 0 }, unwilling = { .answer = -EIO };
	struct error err;

	buffer_add_text(&lines, "{'ts':0,'type':'switch','next_tid':10}\n");
	for (int i = 0; i < 1023; i++)
		buffer_add_text(
			&lines,
			"{'ts':'+1ns','type':'call_enter','function':'f','stack_pointer':9}\n"
			"{'ts':'+1ns','type':'call_exit','function':'f','stack_pointer':9}\n");

	AUTO(store) struct store *store = story_load(lines.data, NULL);

	ASSERT_INT(export_otlp(store,
			       &(struct otlp_options){ .post = receive, .context = &willing },
			       &err),
		   0);
	ASSERT_INT(willing.requests, 2);
	ASSERT_INT(export_otlp(store,
			       &(struct otlp_options){ .post = receive, .context = &unwilling },
			       &err),
		   -EIO);
	ASSERT_INT(unwilling.requests, 1);
}

SUITE("otlp", TEST(a_span_has_its_times_and_a_failed_one_its_status),
      TEST(a_valid_traceparent_is_adopted), TEST(an_invalid_traceparent_changes_nothing),
      TEST(spans_are_posted_in_batches_until_one_fails));
