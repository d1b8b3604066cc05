#include "common/callspec/signature.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "common/base/text.h"

#define SIGNATURE_REMEDY \
	"write it as '(int,str):long', with the types int, uint, long, ulong, ptr and str"

/* The first spelling of each type is its name. */
static const struct {
	const char *text;
	enum value_type type;
} spellings[] = {
	{ "void", VALUE_VOID },	   { "int", VALUE_INT },
	{ "uint", VALUE_UINT },	   { "long", VALUE_LONG },
	{ "ulong", VALUE_ULONG },  { "ptr", VALUE_PTR },
	{ "str", VALUE_STR },	   { "unsigned", VALUE_UINT },
	{ "size_t", VALUE_ULONG }, { "unsigned int", VALUE_UINT },
	{ "ssize_t", VALUE_LONG }, { "unsigned long", VALUE_ULONG },
	{ "string", VALUE_STR },
};

const char *value_type_name(enum value_type type)
{
	return spellings[type].text;
}

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t");
}

static int parse_type(const char **text, enum value_type *out, struct error *err)
{
	struct slice word = { skip_spaces(*text), 0 };

	word.size = strcspn(word.data, ",():");
	*text = word.data + word.size;
	while (word.size && isblank((unsigned char)word.data[word.size - 1]))
		word.size--;
	for (size_t i = 0; i < LENGTH_OF(spellings); i++) {
		if (slice_equals(word, spellings[i].text)) {
			*out = spellings[i].type;
			return 0;
		}
	}
	if (!word.size)
		return error_misuse(err, "a type is missing");
	return error_misuse(err, "unknown type '%.*s'", (int)word.size, word.data);
}

/* From after the "(" to after the ")". */
static int parse_args(const char **text, struct signature *out, struct error *err)
{
	*text = skip_spaces(*text);
	for (bool more = **text != ')'; more; *text += more) {
		enum value_type type;
		int rc = parse_type(text, &type, err);

		if (rc < 0)
			return rc;
		more = **text == ',';
		if (type == VALUE_VOID && (more || out->arg_count))
			return error_misuse(err, "an argument cannot be void");
		if (out->arg_count == SIGNATURE_MAX_ARGS)
			return error_misuse(err, "at most %d arguments can be recorded",
					    SIGNATURE_MAX_ARGS);
		if (type != VALUE_VOID)
			out->args[out->arg_count++] = type;
	}
	if (**text != ')')
		return error_misuse(err, "a ')' is missing");
	*text = skip_spaces(*text + 1);
	return 0;
}

int signature_parse(const char *text, struct signature *out, struct error *err)
{
	const char *at = skip_spaces(text);
	int rc = 0;

	*out = (struct signature){ 0 };
	if (*at == '(') {
		at++;
		rc = parse_args(&at, out, err);
	}
	if (rc == 0 && *at == ':') {
		at++;
		rc = parse_type(&at, &out->result, err);
	}
	if (rc == 0 && *at)
		rc = error_misuse(err, "unexpected '%s'", at);
	if (rc == 0)
		return 0;
	error_prefix(err, "bad signature '%s'", text);
	return error_remedy(err, rc, SIGNATURE_REMEDY);
}

void signature_format(const struct signature *signature, struct buffer *out)
{
	buffer_add_char(out, '(');
	for (size_t i = 0; i < signature->arg_count; i++)
		buffer_printf(out, "%s%s", i ? "," : "", value_type_name(signature->args[i]));
	buffer_printf(out, "):%s", value_type_name(signature->result));
}

void value_add_number(struct buffer *out, enum value_type type, uint64_t bits)
{
	if (type == VALUE_INT)
		buffer_printf(out, "%" PRId32, (int32_t)bits);
	else if (type == VALUE_UINT)
		buffer_printf(out, "%" PRIu32, (uint32_t)bits);
	else if (type == VALUE_LONG)
		buffer_printf(out, "%" PRId64, (int64_t)bits);
	else
		buffer_printf(out, type == VALUE_PTR ? "0x%" PRIx64 : "%" PRIu64, bits);
}

void value_add_string(struct buffer *out, struct slice text)
{
	buffer_add_char(out, '"');
	while (text.size) {
		uint32_t codepoint = 0;
		size_t size = text_decode(text, &codepoint);

		if (!size || codepoint < ' ' || codepoint == 0x7f) {
			buffer_printf(out, "\\x%02x", (unsigned char)text.data[0]);
			size = 1;
		} else {
			if (codepoint == '"' || codepoint == '\\')
				buffer_add_char(out, '\\');
			buffer_add(out, text.data, size);
		}
		text = (struct slice){ text.data + size, text.size - size };
	}
	buffer_add_char(out, '"');
}

struct slice value_at(struct slice list, size_t index)
{
	bool quoted = false;
	size_t start = 0;

	for (size_t at = 0; at < list.size; at++) {
		if (list.data[at] == '\\') {
			at++;
		} else if (list.data[at] == '"') {
			quoted = !quoted;
		} else if (list.data[at] == ',' && !quoted) {
			if (index-- == 0)
				return (struct slice){ list.data + start, at - start };
			start = ++at + 1;
		}
	}
	if (index || start >= list.size)
		return (struct slice){ NULL, 0 };
	return (struct slice){ list.data + start, list.size - start };
}

bool value_unquote(struct slice value, struct buffer *out)
{
	if (value.size < 2 || value.data[0] != '"')
		return false;
	for (size_t at = 1, end = value.size - 1; at < end; at++) {
		char c = value.data[at];

		if (c == '\\' && at + 3 < end && value.data[at + 1] == 'x') {
			char digits[] = { value.data[at + 2], value.data[at + 3], '\0' };

			c = (char)strtol(digits, NULL, 16);
			at += 3;
		} else if (c == '\\') {
			c = value.data[++at];
		}
		buffer_add_char(out, c);
	}
	return true;
}
