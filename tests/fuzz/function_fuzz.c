/* Four lines: a function's signature, a --where condition, a call's arguments and its result. */
#include "common/base/mem.h"
#include "common/callspec/where.h"
#include "tests/fuzz/harness.h"

static void check_spelling(const struct signature *signature)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct signature again;
	struct error err;

	signature_format(signature, &text);
	REQUIRE(signature_parse(buffer_text(&text), &again, &err) == 0);
	REQUIRE(again.arg_count == signature->arg_count && again.result == signature->result);
	for (size_t i = 0; i < again.arg_count; i++)
		REQUIRE(again.args[i] == signature->args[i]);
}

static void check_quoting(struct slice bytes)
{
	AUTO(buffer) struct buffer quoted = { 0 };
	AUTO(buffer) struct buffer plain = { 0 };

	value_add_string(&quoted, bytes);
	REQUIRE(value_unquote(value_at(buffer_slice(&quoted), 0), &plain));
	REQUIRE(plain.size == bytes.size && !memcmp(buffer_text(&plain), bytes.data, bytes.size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice rest = { (const char *)data, size };
	AUTO(mem) char *types = fuzz_take_line(&rest);
	AUTO(mem) char *condition = fuzz_take_line(&rest);
	AUTO(mem) char *args = fuzz_take_line(&rest);
	AUTO(where) struct where *where = NULL;
	AUTO(buffer) struct buffer filter = { 0 };
	struct signature signature;
	struct error err = { 0 };
	bool has_signature = signature_parse(types, &signature, &err) == 0;

	REQUIRE(has_signature || err.text[0]);
	if (has_signature)
		check_spelling(&signature);
	check_quoting(slice_of(args));
	if (where_parse(condition, &where, &err) < 0)
		return 0;
	where_accepts(where, slice_of(args), rest);
	if (has_signature && where_check(where, &signature, &err) == 0) {
		where_kernel_filter(where, &filter);
		where_accepts_result(where, rest);
	}
	return 0;
}
