#include "cli/args.h"

#include "common/base/buffer.h"
#include "common/base/mem.h"
#include "common/base/units.h"
#include "tests/unit/suite.h"

#define MAX_WORDS 16

static const struct option_spec own_options[] = {
	{ "output", 'o', "FILE", "" },
	{ "all", 'a', NULL, "" },
	{ 0 },
};
static const struct option_spec shared_options[] = { { "limit", 0, "N", "" }, { 0 } };
static const struct option_spec *const lists[ARGS_MAX_LISTS] = { own_options, shared_options };

/* A command line, cut at its spaces and parsed. */
struct parsed {
	char *line, *argv[MAX_WORDS];
	struct args args;
	struct error err;
};

static void parsed_cleanup(struct parsed *parsed)
{
	args_cleanup(&parsed->args);
	free(parsed->line);
}

static int parse(struct parsed *parsed, const char *line, enum args_tail tail)
{
	char *rest = parsed->line = mem_string(line);

	for (size_t i = 0; rest && i < MAX_WORDS - 1; i++)
		parsed->argv[i] = strsep(&rest, " ");
	return args_parse(&parsed->args, parsed->argv, lists, tail, &parsed->err);
}

/* `expected` is "[OPTION=VALUE]... (OPERAND)... {TAIL}...", without the spaces. */
static void expect_parse(const char *line, enum args_tail tail, const char *expected)
{
	AUTO(parsed) struct parsed parsed = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	ASSERT_INT(parse(&parsed, line, tail), 0);
	ARRAY_EACH(option, parsed.args.options)
		buffer_printf(&text, "[%s%s%s]", option->name, option->value ? "=" : "",
			      option->value ? option->value : "");
	ARRAY_EACH(operand, parsed.args.operands)
		buffer_printf(&text, "(%s)", *operand);
	for (char **word = parsed.args.tail; word && *word; word++)
		buffer_printf(&text, "{%s}", *word);
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void expect_misuse(const char *line, const char *text, const char *remedy)
{
	AUTO(parsed) struct parsed parsed = { 0 };

	ASSERT_INT(parse(&parsed, line, TAIL_AFTER_DASHES), -EINVAL);
	CU_ASSERT(parsed.err.misuse);
	ASSERT_TEXT(parsed.err.text, text);
	ASSERT_TEXT(parsed.err.remedy, remedy);
}

static void a_value_is_attached_or_the_next_word_and_options_may_follow_operands(void)
{
	expect_parse("run -oa -o b --output=c=d --output e", TAIL_NONE,
		     "[output=a][output=b][output=c=d][output=e]");
	expect_parse("run x --limit -1 - -a -h", TAIL_NONE, "[limit=-1][all][help](x)(-)");
}

static void the_tail_begins_where_the_command_says(void)
{
	expect_parse("run x -a -- ls -a", TAIL_NONE, "[all](x)(ls)(-a)");
	expect_parse("run x -a -- ls -a", TAIL_AFTER_DASHES, "[all](x){ls}{-a}");
	expect_parse("run -a ls -a -- x", TAIL_FIRST_OPERAND, "[all]{ls}{-a}{--}{x}");
}

static void a_misuse_names_the_option_and_an_abbreviation_is_one(void)
{
	expect_misuse("run --lim=3", "unknown option --lim=3", "Did you mean --limit?");
	expect_misuse("run -x", "unknown option -x", "");
	expect_misuse("run --all=yes", "--all takes no value", "");
	expect_misuse("run -o", "--output needs a value (FILE)", "");
	expect_misuse("run --", "no command follows --", "");
}

static void the_last_value_counts_and_one_that_is_not_given_leaves_the_default(void)
{
	AUTO(parsed) struct parsed parsed = { 0 };
	int64_t number = 7;

	ASSERT_INT(parse(&parsed, "run --limit 1 --limit 10k x", TAIL_NONE), 0);
	ASSERT_INT(args_count(&parsed.args, "output", &number, &parsed.err), 0);
	ASSERT_INT(number, 7);
	ASSERT_INT(args_count(&parsed.args, "limit", &number, &parsed.err), 0);
	ASSERT_INT(number, 10000);
	CU_ASSERT(args_has(&parsed.args, "limit") && !args_has(&parsed.args, "all"));
	ASSERT_TEXT(args_operand(&parsed.args, 0, "default"), "x");
	ASSERT_TEXT(args_operand(&parsed.args, 1, "default"), "default");
}

static void a_number_is_read_in_the_unit_that_is_asked_for(void)
{
	AUTO(parsed) struct parsed parsed = { 0 };
	int64_t number = 0;

	ASSERT_INT(parse(&parsed, "run --limit 1.5s -o 512K", TAIL_NONE), 0);
	ASSERT_INT(args_duration(&parsed.args, "limit", &number, &parsed.err), 0);
	ASSERT_INT(number, 1500 * NS_PER_MS);
	ASSERT_INT(args_size(&parsed.args, "output", &number, &parsed.err), 0);
	ASSERT_INT(number, 512 * 1024);
	ASSERT_INT(args_size(&parsed.args, "limit", &number, &parsed.err), -EINVAL);
	CU_ASSERT(strstr(parsed.err.text, "--limit") && strstr(parsed.err.text, "\"1.5s\""));
}

SUITE("args", TEST(a_value_is_attached_or_the_next_word_and_options_may_follow_operands),
      TEST(the_tail_begins_where_the_command_says),
      TEST(a_misuse_names_the_option_and_an_abbreviation_is_one),
      TEST(the_last_value_counts_and_one_that_is_not_given_leaves_the_default),
      TEST(a_number_is_read_in_the_unit_that_is_asked_for));
