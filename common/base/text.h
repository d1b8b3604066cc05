/* Untrusted text: names, arguments and marks may hold any bytes. */
#pragma once

#include <stdint.h>

#include "common/base/buffer.h"

/* The length of the UTF-8 character that `text` starts with, or 0 if it is not one. */
size_t text_decode(struct slice text, uint32_t *codepoint);
bool text_is_utf8(struct slice text);
/* As text_decode(), for UTF-16. */
size_t text_decode_utf16(struct slice text, bool big_endian, uint32_t *codepoint);

#define TEXT_MAX_CHARACTER_BYTES 4
/* Writes one character as UTF-8, and returns its length. */
size_t text_encode(uint32_t codepoint, char out[TEXT_MAX_CHARACTER_BYTES]);

/* Appends `text` as valid UTF-8: U+FFFD stands for each NUL and each byte that is not UTF-8. */
void text_add_utf8(struct buffer *out, struct slice text);

/* Appends `text` with controls, direction overrides and stray bytes as \n, \x1b or \u202e. */
void text_add_printable(struct buffer *out, struct slice text);

/* Appends `text` as a quoted JSON string that is also safe in a terminal and in a <script>. */
void text_add_json(struct buffer *out, struct slice text);

/* Appends `word` as a shell would need it typed: in single quotes, unless it is plain. */
void text_add_shell_word(struct buffer *out, const char *word);
