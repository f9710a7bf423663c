#include "backend/postgres/encoding.h"

#include <iconv.h>
#include <string.h>

#include "util/text.h"

/* Server encodings whose names iconv does not know. It does know LATIN1 to LATIN10. */
static const char *iconv_name(struct arena *arena, const char *encoding)
{
	if (starts_with(encoding, "WIN"))
		return arena_printf(arena, "CP%s", encoding + strlen("WIN"));
	if (starts_with(encoding, "ISO_8859_"))
		return arena_printf(arena, "ISO-8859-%s", encoding + strlen("ISO_8859_"));
	if (starts_with(encoding, "KOI8"))
		return arena_printf(arena, "KOI8-%s", encoding + strlen("KOI8"));
	if (same_text(encoding, "EUC_JIS_2004"))
		return "EUC-JISX0213";
	if (starts_with(encoding, "EUC_"))
		return arena_printf(arena, "EUC-%s", encoding + strlen("EUC_"));
	return encoding;
}

/* Whether all of it decodes as UTF-8, to characters no higher than the limit. */
static bool is_within(const char *text, uint32_t limit)
{
	for (uint32_t character; *text;) {
		text += text_decode(text, &character);
		if (character > limit)
			return false;
	}
	return true;
}

const char *pg_decode(struct arena *arena, const char *text, const char *encoding)
{
	if (!text || !encoding || same_text(encoding, "UTF8") || same_text(encoding, "SQL_ASCII") ||
	    is_within(text, 0x7F))
		return arena_text(arena, text);

	iconv_t converter = iconv_open("UTF-8", iconv_name(arena, encoding));

	if ((intptr_t)converter == -1)
		return arena_text(arena, text);

	char *in = (char *)text;
	size_t in_left = strlen(text), out_left = 4 * in_left;
	char *converted = arena_alloc(arena, out_left + 1, 1), *out = converted;

	while (iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1 && in_left &&
	       out_left) {
		*out++ = *in++;
		in_left--;
		out_left--;
	}
	iconv_close(converter);
	return converted;
}

const char *pg_decode_shared(struct arena *arena, const char *text, const char *encoding)
{
	return pg_decode(arena, text, text && is_within(text, TEXT_BAD_BYTE - 1) ? NULL : encoding);
}
