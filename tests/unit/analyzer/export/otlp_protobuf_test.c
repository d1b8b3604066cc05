#include "analyzer/export/otlp_protobuf.h"
#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

/* tests/cli/otlp.bats has protoc read a whole request. */
static void an_array_attribute_is_nested_messages(void)
{
	AUTO(buffer) struct buffer out = { 0 };

	otlp_protobuf_add_request(
		&out, slice_of("{\"resourceSpans\":[{\"resource\":{\"attributes\":[{\"key\":\"k\","
			       "\"value\":{\"arrayValue\":{\"values\":[{\"stringValue\":\"x\"},"
			       "{\"stringValue\":\"y\"}]}}}]}}]}\n"));
	ASSERT_TEXT(buffer_text(&out), "\x0a\x15\x0a\x13\x0a\x11\x0a\x01k\x12\x0c\x2a\x0a"
				       "\x0a\x03\x0a\x01x\x0a\x03\x0a\x01y");
}

static void a_reply_that_is_empty_or_no_protobuf_rejects_nothing(void)
{
	ASSERT_INT(otlp_protobuf_rejected_spans(slice_of("\x0a\x03\x08\x96\x01")), 150);
	ASSERT_INT(otlp_protobuf_rejected_spans(slice_of("")), 0);
	ASSERT_INT(otlp_protobuf_rejected_spans(slice_of("{}")), 0);
}

SUITE("otlp_protobuf", TEST(an_array_attribute_is_nested_messages),
      TEST(a_reply_that_is_empty_or_no_protobuf_rejects_nothing));
