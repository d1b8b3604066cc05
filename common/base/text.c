#include "common/base/text.h"

#include "common/base/cursor.h"

#define REPLACEMENT "\xef\xbf\xbd"

size_t text_decode(struct slice text, uint32_t *codepoint)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text.data;

	if (!text.size)
		return 0;
	*codepoint = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;

	if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || size > text.size)
		return 0;
	uint32_t value = bytes[0] & (0x7f >> size);

	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < smallest[size] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
		return 0;
	*codepoint = value;
	return size;
}

/* Takes the next character off `text`. A stray byte gives an empty slice, and itself in *c. */
static struct slice take_character(struct slice *text, uint32_t *c)
{
	struct slice character = { text->data, text_decode(*text, c) };

	text->data += MAX(character.size, 1);
	text->size -= MAX(character.size, 1);
	return character;
}

static bool is_control(uint32_t c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x200e || c == 0x200f ||
	       (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

size_t text_decode_utf16(struct slice text, bool big_endian, uint32_t *codepoint)
{
	if (text.size < 2)
		return 0;

	uint32_t high = load_u16(text.data, big_endian);
	uint32_t low = text.size < 4 ? 0 : load_u16(text.data + 2, big_endian);

	if (high < 0xd800 || high >= 0xe000) {
		*codepoint = high;
		return 2;
	}
	if (high >= 0xdc00 || low < 0xdc00 || low >= 0xe000)
		return 0;
	*codepoint = 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
	return 4;
}

size_t text_encode(uint32_t codepoint, char out[TEXT_MAX_CHARACTER_BYTES])
{
	static const unsigned char first_bits[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t size = 1 + (codepoint >= 0x80) + (codepoint >= 0x800) + (codepoint >= 0x10000);

	for (size_t i = size - 1; i > 0; i--, codepoint >>= 6)
		out[i] = (char)(0x80 | (codepoint & 0x3f));
	out[0] = (char)(first_bits[size] | codepoint);
	return size;
}

bool text_is_utf8(struct slice text)
{
	uint32_t c;

	while (text.size)
		if (!take_character(&text, &c).size)
			return false;
	return true;
}

/* How many bytes at its start are from 1 to 127. */
static size_t count_ascii(struct slice text)
{
	const uint64_t ones = 0x0101010101010101ULL;
	size_t count = 0;

	for (; text.size - count >= sizeof(ones); count += sizeof(ones)) {
		uint64_t word = load_u64(text.data + count, false);

		if ((word | (word - ones)) & ones << 7)
			break;
	}
	while (count < text.size && (uint8_t)(text.data[count] - 1) < 0x7f)
		count++;
	return count;
}

void text_add_utf8(struct buffer *out, struct slice text)
{
	while (text.size) {
		size_t plain = count_ascii(text);

		if (plain) {
			buffer_add(out, text.data, plain);
			text = (struct slice){ text.data + plain, text.size - plain };
			continue;
		}

		uint32_t c;
		struct slice character = take_character(&text, &c);

		if (character.size && c)
			buffer_add(out, character.data, character.size);
		else
			buffer_add_text(out, REPLACEMENT);
	}
}

void text_add_printable(struct buffer *out, struct slice text)
{
	while (text.size) {
		uint32_t c;
		struct slice character = take_character(&text, &c);

		if (character.size && !is_control(c))
			buffer_add(out, character.data, character.size);
		else if (c == '\n' || c == '\t')
			buffer_add_text(out, c == '\n' ? "\\n" : "\\t");
		else
			buffer_printf(out, character.size > 1 ? "\\u%04x" : "\\x%02x", c);
	}
}

static bool is_plain_in_json(char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<';
}

void text_add_json(struct buffer *out, struct slice text)
{
	buffer_add_char(out, '"');
	while (text.size) {
		size_t plain = 0;

		while (plain < text.size && is_plain_in_json(text.data[plain]))
			plain++;
		if (plain) {
			buffer_add(out, text.data, plain);
			text = (struct slice){ text.data + plain, text.size - plain };
			continue;
		}

		uint32_t c;
		struct slice character = take_character(&text, &c);

		if (!character.size)
			buffer_add_text(out, REPLACEMENT);
		else if (c == '"' || c == '\\')
			buffer_printf(out, "\\%c", (char)c);
		else if (is_control(c) || c == '<')
			buffer_printf(out, "\\u%04x", c);
		else
			buffer_add(out, character.data, character.size);
	}
	buffer_add_char(out, '"');
}

void text_add_shell_word(struct buffer *out, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+=.,:/@%";

	if (*word && !word[strspn(word, plain)]) {
		buffer_add_text(out, word);
		return;
	}
	buffer_add_char(out, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			buffer_add_text(out, "'\\'");
		buffer_add_char(out, *word);
	}
	buffer_add_char(out, '\'');
}
