#include "collector/probes/request.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

/* `file` is made in a new folder, and `text` is a format that is given its path. */
static void expect_split(const char *file, const char *text, const char *pattern)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(probe_settings) struct probe_settings settings = { 0 };
	const char *path = temp_folder_path(&folder, file);
	AUTO(mem) char *argument = mem_printf(text, path);

	temp_folder_write(&folder, file, "");
	ASSERT_INT(probe_settings_add(&settings, argument, path, &(struct error){ 0 }), 0);
	ASSERT_INT(settings.requests.count, 1);
	ARRAY_EACH(request, settings.requests) {
		ASSERT_TEXT(request->binary, path);
		ASSERT_TEXT(request->pattern, pattern);
	}
}

static void the_binary_ends_at_the_first_lone_colon_that_names_a_file(void)
{
	expect_split("app", "%s:main", "main");
	expect_split("app", "%s:shop::price", "shop::price");
	expect_split("v1:2/app", "%s:main", "main");
}

static void a_bare_symbol_is_in_the_program(void)
{
	expect_split("app", "shop::price", "shop::price");
}

static void a_missing_half_is_misuse_and_a_missing_file_is_not(void)
{
	static const char *const texts[] = { "", "main", ":main", "app:", "shop::price" };
	AUTO(probe_settings) struct probe_settings settings = { 0 };
	struct error err = { 0 };

	for (size_t i = 0; i < LENGTH_OF(texts); i++) {
		ASSERT_INT(probe_settings_add(&settings, texts[i], NULL, &err), -EINVAL);
		CU_ASSERT(err.misuse);
	}
	ASSERT_INT(probe_settings_add(&settings, "/no/such:file:main", NULL, &err), -ENOENT);
	CU_ASSERT(!err.misuse && strstr(err.text, "/no/such: "));
	ASSERT_INT(settings.requests.count, 0);
}

static int check(const char *signature, const char *where)
{
	const struct probe_request request = { .signature = (char *)signature,
					       .where = (char *)where };

	return probe_request_check(&request, &(struct error){ 0 });
}

static void a_condition_must_fit_its_signature(void)
{
	ASSERT_INT(check("", ""), 0);
	ASSERT_INT(check("(int)", "arg1 > 3"), 0);
	ASSERT_INT(check("(int)", "arg2 > 3"), -EINVAL);
	ASSERT_INT(check("(int)", "arg1 >"), -EINVAL);
	ASSERT_INT(check("(float)", ""), -EINVAL);
}

static char *random_text(uint64_t *seed)
{
	char text[12] = { 0 };

	for (size_t i = random_below(seed, sizeof(text)); i-- > 0;)
		text[i] = (char)(1 + random_below(seed, 255));
	return mem_string(text);
}

static void requests_survive_packing_and_a_cut_is_noticed(void)
{
	for (uint64_t run = 0; run < 100; run++) {
		AUTO(probe_settings) struct probe_settings sent = { 0 }, got = { 0 }, cut = { 0 };
		AUTO(buffer) struct buffer bytes = { 0 };
		uint64_t seed = run;
		struct error err;

		for (uint64_t count = 1 + random_below(&seed, 4); count--;) {
			struct probe_request *request = ARRAY_PUSH(sent.requests);

			request->binary = random_text(&seed);
			request->pattern = random_text(&seed);
			request->signature = random_text(&seed);
			request->where = random_text(&seed);
		}
		probe_settings_pack(&sent, &bytes);
		ASSERT_INT(probe_settings_unpack(&got, buffer_slice(&bytes), &err), 0);
		ASSERT_INT(got.requests.count, sent.requests.count);
		for (size_t i = 0; i < got.requests.count && i < sent.requests.count; i++) {
			ASSERT_TEXT(got.requests.items[i].binary, sent.requests.items[i].binary);
			ASSERT_TEXT(got.requests.items[i].pattern, sent.requests.items[i].pattern);
			ASSERT_TEXT(got.requests.items[i].signature,
				    sent.requests.items[i].signature);
			ASSERT_TEXT(got.requests.items[i].where, sent.requests.items[i].where);
		}
		ASSERT_INT(probe_settings_unpack(&cut, (struct slice){ bytes.data, bytes.size - 1 },
						 &err),
			   -EBADMSG);
	}
}

SUITE("request", TEST(the_binary_ends_at_the_first_lone_colon_that_names_a_file),
      TEST(a_bare_symbol_is_in_the_program),
      TEST(a_missing_half_is_misuse_and_a_missing_file_is_not),
      TEST(a_condition_must_fit_its_signature),
      TEST(requests_survive_packing_and_a_cut_is_noticed));
