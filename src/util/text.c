#include "util/text.h"

#include <wchar.h>

static const struct {
	uint32_t first, last;
} unsafe_ranges[] = {
	{ 0x0000, 0x001F },   /* C0 controls */
	{ 0x007F, 0x009F },   /* DEL and C1 controls */
	{ 0x00AD, 0x00AD },   /* soft hyphen, whose width terminals disagree on */
	{ 0x061C, 0x061C },   /* Arabic letter mark */
	{ 0x200B, 0x200F },   /* zero widths and direction marks */
	{ 0x2028, 0x202E },   /* line separators and bidi embeddings */
	{ 0x2060, 0x206F },   /* invisible operators and bidi isolates */
	{ 0xFEFF, 0xFEFF },   /* byte order mark */
	{ 0xFFF9, 0xFFFB },   /* annotations */
	{ 0xE0000, 0xE007F }, /* tags */
};

size_t text_decode(const char *text, uint32_t *character)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;

	*character = bytes[0] < 0x80 ? bytes[0] : TEXT_BAD_BYTE;
	if (bytes[0] < 0xC2 || bytes[0] > 0xF4)
		return 1;

	size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
	uint32_t value = bytes[0] & (0xFFU >> (length + 1));

	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xC0) != 0x80)
			return 1;
		value = value << 6 | (bytes[i] & 0x3F);
	}
	if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
		return 1;
	*character = value;
	return length;
}

void text_encode(struct buffer *out, uint32_t character)
{
	static const uint32_t lead[] = { 0x00, 0xC0, 0xE0, 0xF0 };
	int trailing = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	buffer_add_char(out, (char)(lead[trailing] | character >> (6 * trailing)));
	while (trailing-- > 0)
		buffer_add_char(out, (char)(0x80 | (character >> (6 * trailing) & 0x3F)));
}

bool text_is_unsafe(uint32_t character)
{
	for (size_t i = 0; i < ARRAY_LEN(unsafe_ranges) && character >= unsafe_ranges[i].first; i++)
		if (character <= unsafe_ranges[i].last)
			return true;
	return character == TEXT_BAD_BYTE;
}

static void spell_out(struct buffer *out, uint32_t character, unsigned char first_byte)
{
	if (character == '\n')
		buffer_add(out, "\\n");
	else if (character == '\r')
		buffer_add(out, "\\r");
	else if (character == '\t')
		buffer_add(out, "\\t");
	else if (character < 0x80 || character == TEXT_BAD_BYTE)
		buffer_printf(out, "\\x%02X", first_byte);
	else if (character <= 0xFFFF)
		buffer_printf(out, "\\u%04X", (unsigned)character);
	else
		buffer_printf(out, "\\U%08X", (unsigned)character);
}

void text_escape(struct buffer *out, const char *text, bool ascii)
{
	while (text && *text) {
		uint32_t character;
		size_t length = text_decode(text, &character);

		if (text_is_unsafe(character) || (ascii && character >= 0x80))
			spell_out(out, character, (unsigned char)*text);
		else
			buffer_add_bytes(out, text, length);
		text += length;
	}
}

size_t text_prefix(const char *text, size_t max_bytes)
{
	size_t length = 0;

	while (text[length]) {
		uint32_t character;
		size_t next = length + text_decode(text + length, &character);

		if (next > max_bytes)
			break;
		length = next;
	}
	return length;
}

int text_columns(const char *escaped)
{
	int columns = 0;

	while (*escaped) {
		uint32_t character;

		escaped += text_decode(escaped, &character);
		int width = character < 0x80 ? 1 : wcwidth((wchar_t)character);

		columns += width < 0 ? 1 : width;
	}
	return columns;
}
