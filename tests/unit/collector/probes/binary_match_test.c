#include "collector/probes/binary_match.h"
#include "common/base/buffer.h"
#include "tests/unit/suite.h"

#define ENTRY_POINT 0x10

static const struct {
	uint64_t address;
	const char *symbol, *name;
} symbols[] = {
	{ ENTRY_POINT, "_start", "_start" },	     { 0x20, "parse", "parse" },
	{ 0x20, "parse_alias", "parse_alias" },	     { 0x30, "parse.cold", "parse.cold" },
	{ 0x40, "parse_line", "parse_line" },	     { 0x50, "hash.isra.0", "hash.isra.0" },
	{ 0x60, "save_state", "save_state" },	     { 0x60, "__sigsetjmp", "__sigsetjmp" },
	{ 0x70, "_ZN4shop5priceEi", "shop::price" }, { 0x80, "_ZN4shop5priceEd", "shop::price" },
	{ 0x90, "_ZN3Vec1fEv", "Vec::f" },	     { 0xa0, "_ZN3VecmlEi", "Vec::operator*" },
	{ 0xb0, "_ZN3VecplEi", "Vec::operator+" },
};

/* `expected` is the names that match, or else the error and its remedy. */
static void expect(const char *pattern, const char *expected)
{
	AUTO(binary_matches) struct binary_matches matches = { 0 };
	AUTO(buffer) struct buffer text = { 0 };
	struct elf_file elf = { .entry = ENTRY_POINT };
	char path[] = "app";
	struct error err = { 0 };

	for (size_t i = 0; i < LENGTH_OF(symbols); i++)
		*ARRAY_PUSH(elf.functions) =
			(struct elf_function){ .address = symbols[i].address,
					       .symbol = (char *)symbols[i].symbol,
					       .name = (char *)symbols[i].name };
	if (binary_match(&(struct binary){ .path = path, .elf = &elf }, pattern, &matches, &err) <
	    0)
		buffer_printf(&text, "%s|%s", err.text, err.remedy);
	else if (matches.are_clones)
		buffer_add_text(&text, "clones: ");
	ARRAY_EACH(match, matches.list)
		buffer_printf(&text, "%s ", match->name);
	ASSERT_TEXT(buffer_text(&text), expected);
	free(elf.functions.items);
}

static void an_exact_name_is_tried_before_a_glob_and_a_clone_last(void)
{
	expect("parse", "parse ");
	expect("Vec::operator*", "Vec::operator* ");
	expect("Vec::op*", "Vec::operator* Vec::operator+ ");
	expect("hash", "clones: hash.isra.0 ");
}

static void a_glob_takes_each_address_once_and_skips_what_is_unsafe(void)
{
	expect("parse*", "parse parse_line ");
}

static void overloads_are_told_apart_by_their_parameters(void)
{
	expect("shop::price", "shop::price(int) shop::price(double) ");
	expect("shop::price(double)", "shop::price(double) ");
	expect("_ZN4shop5priceEi", "shop::price(int) ");
}

static void a_function_that_a_return_probe_would_break_is_refused_by_any_name(void)
{
	expect("save_state", "'save_state' in app is not safe to trace: it returns twice|");
	expect("_start", "'_start' in app is not safe to trace: it is the entry point, and "
			 "has no return address|");
}

/* Ten letters allow three edits: parse_line is two away, and parse_alias three. */
static void a_near_miss_gets_a_suggestion(void)
{
	expect("parse_lien",
	       "app has no function 'parse_lien'|did you mean parse_line, parse_alias?");
	expect("prize", "app has no function 'prize'|did you mean shop::price?");
}

SUITE("binary_match", TEST(an_exact_name_is_tried_before_a_glob_and_a_clone_last),
      TEST(a_glob_takes_each_address_once_and_skips_what_is_unsafe),
      TEST(overloads_are_told_apart_by_their_parameters),
      TEST(a_function_that_a_return_probe_would_break_is_refused_by_any_name),
      TEST(a_near_miss_gets_a_suggestion));
