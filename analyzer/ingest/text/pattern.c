#include "analyzer/ingest/text/pattern.h"

#include "common/base/compiler.h"

/* Far above the kernel's 16, for tools that put full names back; it bounds the backtracking. */
#define MAX_NAME_BYTES 256

static unsigned digit_value(char c)
{
	if (is_digit(c))
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : 16;
}

/* The end of the number at `at`, or NULL. Values from 2^63 up come out negative, bit for bit. */
static const char *match_number(const char *at, const char *end, unsigned base, int64_t *out)
{
	bool negative = at < end && *at == '-';
	uint64_t value = 0;

	at += negative;
	if (end - at > 2 && at[0] == '0' && at[1] == 'x') {
		at += 2;
		base = 16;
	}
	const char *first = at;

	for (unsigned digit; at < end && (digit = digit_value(*at)) < base; at++)
		if (__builtin_mul_overflow(value, base, &value) ||
		    __builtin_add_overflow(value, digit, &value))
			return NULL;
	*out = (int64_t)(negative ? -value : value);
	return at > first ? at : NULL;
}

/* With the option `fields`, the kernel prints each number twice: "0xb (11)". */
static const char *skip_repeat(const char *value, const char *at, const char *end)
{
	int64_t unused;

	if (at - value < 3 || value[1] != 'x' || end - at < 4 || at[0] != ' ' || at[1] != '(')
		return at;

	const char *close = match_number(at + 2, end, 10, &unused);

	return close && close < end && *close == ')' ? close + 1 : at;
}

static bool match(const char *at, const char *end, const char *pattern, union capture *capture);

static bool match_name(const char *at, const char *end, char kind, const char *rest,
		       union capture *capture)
{
	size_t left = end - at;
	size_t longest = kind == 'p' ? left : MIN(left, MAX_NAME_BYTES);

	if (!*rest) {
		capture->text = (struct slice){ at, left };
		return true;
	}
	for (size_t tried = 0; tried <= longest; tried++) {
		size_t size = kind == 's' ? tried : longest - tried;

		if (left - size < 2 || at[size] != rest[0] ||
		    (rest[1] && rest[1] != '%' && at[size + 1] != rest[1]))
			continue;
		if (match(at + size, end, rest, capture + 1)) {
			capture->text = (struct slice){ at, size };
			return true;
		}
	}
	return false;
}

static bool match(const char *at, const char *end, const char *pattern, union capture *capture)
{
	for (;; capture++) {
		for (; *pattern && *pattern != '%'; pattern++, at++)
			if (at == end || *at != *pattern)
				return false;
		if (!*pattern)
			return at == end || is_blank(*at);
		const char *value = at;
		char kind = pattern[1];

		pattern += 2;
		while (kind == 'D' && at < end && *at == ' ')
			at++;
		if (kind == 'd' || kind == 'D' || kind == 'x') {
			at = match_number(at, end, kind == 'x' ? 16 : 10, &capture->number);
			if (!at)
				return false;
		} else if (kind == 'w') {
			capture->text.data = at;
			while (at < end && *at != ' ')
				at++;
			capture->text.size = at - capture->text.data;
		} else {
			return match_name(at, end, kind, pattern, capture);
		}
		at = skip_repeat(value, at, end);
	}
}

bool pattern_match(struct slice text, const char *pattern, union capture *captures)
{
	return match(text.data, text.data + text.size, pattern, captures);
}

bool pattern_find(struct slice text, const char *pattern, union capture *captures)
{
	for (size_t at = 0; at < text.size; at++)
		if ((!at || is_blank(text.data[at - 1])) &&
		    pattern_match(slice_after(text, at), pattern, captures))
			return true;
	return false;
}
