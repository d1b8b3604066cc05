#include "common/base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/base/compiler.h"

struct unit {
	const char *suffix;
	int64_t scale;
};

/* Whole and fraction stay integers, so that "1.000000001s" is exact. */
static bool parse_scaled(const char *text, const struct unit *unit, int64_t *out)
{
	int64_t whole = 0, fraction = 0, divisor = 1;
	bool any_digit = false;

	for (; isdigit((unsigned char)*text); text++, any_digit = true)
		if (__builtin_mul_overflow(whole, 10, &whole) ||
		    __builtin_add_overflow(whole, *text - '0', &whole))
			return false;
	if (*text == '.')
		for (text++; isdigit((unsigned char)*text); text++, any_digit = true)
			if (divisor < NS_PER_S) {
				fraction = fraction * 10 + (*text - '0');
				divisor *= 10;
			}
	text += strspn(text, " ");
	while (unit->suffix && strcasecmp(text, unit->suffix) != 0)
		unit++;
	if (!any_digit || !unit->suffix)
		return false;
	int64_t part =
		unit->scale / divisor * fraction + unit->scale % divisor * fraction / divisor;

	return !__builtin_mul_overflow(whole, unit->scale, &whole) &&
	       !__builtin_add_overflow(whole, part, out);
}

bool units_parse_duration(const char *text, int64_t *ns)
{
	static const struct unit units[] = {
		{ "ns", 1 },
		{ "us", NS_PER_US },
		{ "µs", NS_PER_US },
		{ "ms", NS_PER_MS },
		{ "s", NS_PER_S },
		{ "", NS_PER_S },
		{ "m", 60 * NS_PER_S },
		{ "min", 60 * NS_PER_S },
		{ "h", 3600 * NS_PER_S },
		{ NULL, 0 },
	};

	return parse_scaled(text, units, ns);
}

bool units_parse_size(const char *text, int64_t *bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	    { "b", 1 },	       { "k", 1 << 10 },   { "kb", 1 << 10 },
		{ "kib", 1 << 10 }, { "m", 1 << 20 },  { "mb", 1 << 20 },  { "mib", 1 << 20 },
		{ "g", 1 << 30 },   { "gb", 1 << 30 }, { "gib", 1 << 30 }, { NULL, 0 },
	};

	return parse_scaled(text, units, bytes);
}

bool units_parse_count(const char *text, int64_t *count)
{
	static const struct unit units[] = {
		{ "", 1 }, { "k", 1000 }, { "m", 1000000 }, { "g", 1000000000 }, { NULL, 0 },
	};

	/* Half an event or half a row is a typing mistake. */
	if (strchr(text, '.') && !isalpha((unsigned char)text[strlen(text) - 1]))
		return false;
	return parse_scaled(text, units, count);
}

struct units_text units_duration(int64_t ns)
{
	struct units_text out;
	const char *sign = ns < 0 ? "-" : "";
	uint64_t size = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
	uint64_t seconds = (size + NS_PER_S / 2) / NS_PER_S;

	if (size < NS_PER_US) {
		snprintf(out.text, sizeof(out.text), "%s%" PRIu64 "%s", sign, size,
			 size ? "ns" : "");
	} else if (size < 999500000) {
		bool micro = size < 999500;
		double value = (double)size / (micro ? NS_PER_US : NS_PER_MS);
		int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;

		snprintf(out.text, sizeof(out.text), "%s%.*f%s", sign, decimals, value,
			 micro ? "us" : "ms");
	} else if (seconds < 120) {
		snprintf(out.text, sizeof(out.text), "%s%.2fs", sign, (double)size / NS_PER_S);
	} else if (seconds < 3600) {
		snprintf(out.text, sizeof(out.text), "%s%" PRIu64 "m%02" PRIu64 "s", sign,
			 seconds / 60, seconds % 60);
	} else {
		snprintf(out.text, sizeof(out.text), "%s%" PRIu64 "h%02" PRIu64 "m", sign,
			 seconds / 3600, seconds / 60 % 60);
	}
	return out;
}

struct units_text units_size(int64_t bytes)
{
	static const char *const names[] = { "B", "KB", "MB", "GB", "TB" };
	struct units_text out;
	double value = (double)bytes;
	size_t unit = 0;

	for (; value >= 1024 && unit + 1 < LENGTH_OF(names); unit++)
		value /= 1024;
	snprintf(out.text, sizeof(out.text), "%.*f %s", unit ? 1 : 0, value, names[unit]);
	return out;
}

struct units_text units_count(int64_t count)
{
	struct units_text out;
	char digits[24];
	int size = snprintf(digits, sizeof(digits), "%" PRId64, count);
	size_t at = 0;

	for (int i = 0; i < size; i++) {
		if (i > (count < 0) && (size - i) % 3 == 0)
			out.text[at++] = ',';
		out.text[at++] = digits[i];
	}
	out.text[at] = '\0';
	return out;
}
