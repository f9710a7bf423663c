#include "backend/statement.h"

#include <string.h>

#include "util/text.h"

/* The <ctype.h> functions follow the locale; SQL's lexical rules do not. */
static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80);
}

static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Each skip function returns the end of the token at text, or of the text if that was cut short. */
static const char *skip_comment(const char *text)
{
	int depth = 0;

	if (starts_with(text, "--"))
		return text + strcspn(text, "\r\n");
	while (*text) {
		bool opens = starts_with(text, "/*");

		if (!opens && !starts_with(text, "*/")) {
			text++;
			continue;
		}
		text += 2;
		depth += opens ? 1 : -1;
		if (depth == 0)
			break;
	}
	return text;
}

static const char *skip_quoted(const char *text, char close, bool backslashes)
{
	for (text++; *text; text++) {
		if ((backslashes && *text == '\\' && text[1]) ||
		    (*text == close && text[1] == close))
			text++;
		else if (*text == close)
			return text + 1;
	}
	return text;
}

/* Strings with only a line break between them are one, and share the first one's escape rules. */
static const char *skip_string(const char *text, bool backslashes)
{
	for (;;) {
		const char *end = skip_quoted(text, '\'', backslashes);

		for (text = end; is_space(*text);)
			text++;
		if (*text != '\'')
			return end;
	}
}

/* NULL if the dollar sign opens no string. */
static const char *skip_dollar_string(const char *text)
{
	size_t tag = 1;

	while (is_letter(text[tag]) || (tag > 1 && is_digit(text[tag])))
		tag++;
	if (text[tag++] != '$')
		return NULL;
	for (const char *end = text + tag; (end = strchr(end, '$')); end++)
		if (strncmp(end, text, tag) == 0)
			return end + tag;
	return text + strlen(text);
}

/* Covers 1.5e-3, 0xFF and 1_000. */
static const char *skip_number(const char *text)
{
	for (text++; is_digit(*text) || is_letter(*text) || *text == '.'; text++)
		if ((*text == 'e' || *text == 'E') && (text[1] == '-' || text[1] == '+') &&
		    is_digit(text[2]))
			text++;
	return text;
}

/* The last character written, blanks aside; NUL at the start. */
static char last_mark(const struct buffer *out)
{
	size_t length = out->length;

	while (length > 0 && out->bytes[length - 1] == ' ')
		length--;
	return length > 0 ? out->bytes[length - 1] : '\0';
}

/* NULL unless a constant starts here. */
static const char *skip_constant(const char *text, const struct buffer *out,
				 const struct sql_syntax *syntax)
{
	if (*text == '\'')
		return skip_string(text, false);
	if (text[1] == '\'' && syntax->escape_strings && strchr("Ee", *text))
		return skip_string(text + 1, true);
	if (text[1] == '\'' && strchr("NnBbXx", *text))
		return skip_string(text + 1, false);
	if ((starts_with(text, "U&'") || starts_with(text, "u&'")) && syntax->escape_strings)
		return skip_string(text + 2, false);
	if (*text == '$' && syntax->dollar_quotes && !is_digit(text[1]))
		return skip_dollar_string(text);
	/* A parameter goes like a constant, so that lists of any length fold together. */
	if (is_digit(*text) || ((*text == '.' || *text == '$') && is_digit(text[1])))
		return skip_number(text);
	if (*text == '-' && is_digit(text[1]) && strchr("(,=<>[", last_mark(out)))
		return skip_number(text + 1);
	return NULL;
}

static const char *skip_token(const char *text, const struct sql_syntax *syntax)
{
	if (*text == '"')
		return skip_quoted(text, '"', false);
	if (*text == '[' && syntax->bracketed_names)
		return skip_quoted(text, ']', false);
	if (!is_letter(*text))
		return text + 1;
	while (is_letter(*text) || is_digit(*text) || *text == '$')
		text++;
	return text;
}

/* Where the first length bytes end once the suffix and blanks are taken off; -1 without it. */
static long before(const struct buffer *out, long length, const char *suffix)
{
	long size = (long)strlen(suffix);

	while (length > 0 && out->bytes[length - 1] == ' ')
		length--;
	if (length < size || memcmp(out->bytes + length - size, suffix, (size_t)size) != 0)
		return -1;
	return length - size;
}

/* Keeps two constants of a list, which most calls have, and writes "..." for the rest. */
static void add_constant(struct buffer *out)
{
	long comma = before(out, (long)out->length, ",");

	if (before(out, comma, "...") >= 0) {
		buffer_truncate(out, (size_t)comma);
	} else if (before(out, before(out, before(out, comma, "?"), ","), "?") >= 0) {
		buffer_truncate(out, (size_t)comma);
		buffer_add(out, ", ...");
	} else {
		buffer_add_char(out, '?');
	}
}

/* After a closing parenthesis: drops a group that repeats the last, as rows of VALUES do. */
static void fold_repeated_group(struct buffer *out)
{
	long start = (long)out->length;
	long comma, end;
	int depth = 0;

	do {
		if (--start < 0)
			return;
		depth += (out->bytes[start] == ')') - (out->bytes[start] == '(');
	} while (depth > 0);
	comma = before(out, start, ",");
	end = before(out, comma, ", ...");
	if (before(out, end >= 0 ? end : comma, out->bytes + start) < 0)
		return;
	buffer_truncate(out, (size_t)(end >= 0 ? end : comma));
	buffer_add(out, ", ...");
}

const char *statement_fold(struct arena *arena, const char *text, const struct sql_syntax *syntax)
{
	struct buffer out = { 0 };

	if (!text)
		return NULL;
	/* The slack lets a repeated group fold away after it has passed the limit. */
	while (*text && out.length < 2 * STATEMENT_MAX_BYTES) {
		const char *end;

		if (is_space(*text) || starts_with(text, "--") || starts_with(text, "/*")) {
			end = is_space(*text) ? text + 1 : skip_comment(text);
			if (out.length > 0 && out.bytes[out.length - 1] != ' ')
				buffer_add_char(&out, ' ');
		} else if ((end = skip_constant(text, &out, syntax))) {
			add_constant(&out);
		} else {
			end = skip_token(text, syntax);
			buffer_add_bytes(&out, text, (size_t)(end - text));
			if (*text == ')')
				fold_repeated_group(&out);
		}
		text = end;
	}
	while (out.length > 0 && strchr(" ;", out.bytes[out.length - 1]))
		buffer_truncate(&out, out.length - 1);
	if (out.length > STATEMENT_MAX_BYTES) {
		buffer_truncate(&out, text_prefix(out.bytes, STATEMENT_MAX_BYTES - strlen("...")));
		buffer_add(&out, "...");
	}
	return buffer_finish(&out, arena);
}
