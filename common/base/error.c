#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct error *err, const char *cause)
{
	size_t used = strlen(err->text);

	snprintf(err->text + used, sizeof(err->text) - used, ": %.*s", (int)sizeof(err->text) - 3,
		 cause);
}

void error_describe(struct error *err, bool misuse, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	err->remedy[0] = '\0';
	err->misuse = misuse;
}

int error_describe_errno(struct error *err, const char *format, ...)
{
	int code = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	append_cause(err, strerror(code));
	err->remedy[0] = '\0';
	err->misuse = false;
	return -code;
}

void error_prefix(struct error *err, const char *format, ...)
{
	char cause[sizeof(err->text)];
	va_list args;

	memcpy(cause, err->text, sizeof(cause));
	va_start(args, format);
	vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	append_cause(err, cause);
}

void error_advise(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->remedy, sizeof(err->remedy), format, args);
	va_end(args);
}
