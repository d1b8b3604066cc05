/*
 * The types of a traced function's arguments and result, written "(int,str):long", and the text
 * that its values are kept as: 42, "a \"quoted\" string", 0x7f3a10, NULL.
 */
#pragma once

#include <stdint.h>

#include "common/base/buffer.h"
#include "common/base/error.h"

#define SIGNATURE_MAX_ARGS 8

#define VALUE_SEPARATOR ", "
#define VALUE_NULL "NULL"    /* a str that is a null pointer */
#define VALUE_UNREADABLE "?" /* a str whose memory the kernel could not read */

enum value_type {
	VALUE_VOID,
	VALUE_INT,
	VALUE_UINT,
	VALUE_LONG,
	VALUE_ULONG,
	VALUE_PTR,
	VALUE_STR,
};

/* A zeroed signature records no values. */
struct signature {
	enum value_type args[SIGNATURE_MAX_ARGS];
	size_t arg_count;
	enum value_type result;
};

/* Either half may be left out: "(int)", ":long". The empty text is the zeroed signature. */
int signature_parse(const char *text, struct signature *out, struct error *err);
/* Appends the signature with each type's usual name, and no spaces. */
void signature_format(const struct signature *signature, struct buffer *out);

const char *value_type_name(enum value_type type);
/* Appends a register's `bits` as any type but str. */
void value_add_number(struct buffer *out, enum value_type type, uint64_t bits);
void value_add_string(struct buffer *out, struct slice text);

/* The value at `index`, from 0, in a list of them; .data is NULL if the list is shorter. */
struct slice value_at(struct slice list, size_t index);
/* Appends the bytes that a string value stands for. False if it is not a string. */
bool value_unquote(struct slice value, struct buffer *out);
