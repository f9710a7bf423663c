#include "unit.h"

#include "model/engine.h"
#include "util/format.h"
#include "util/map.h"
#include "util/text.h"

static void assert_escaped(const char *text, bool ascii, const char *expected)
{
	struct buffer out = { 0 };

	text_escape(&out, text, ascii);
	assert_string_equal(buffer_text(&out), expected);
	buffer_free(&out);
}

TEST(controls_and_bad_bytes_are_spelled_out)
{
	assert_escaped("a\033[2Jb\r\n", false, "a\\x1B[2Jb\\r\\n");
	assert_escaped("\xC2\x9B\xE2\x80\x8F", false, "\\u009B\\u200F");
	assert_escaped("caf\xE9 \xE6\x97", false, "caf\\xE9 \\xE6\\x97");
	assert_escaped("\xC0\x80\xED\xA0\x80", false, "\\xC0\\x80\\xED\\xA0\\x80");
	assert_escaped("日本", false, "日本");
	assert_escaped("é😀", true, "\\u00E9\\U0001F600");
}

TEST(every_character_survives_encoding)
{
	struct buffer out = { 0 };

	for (uint32_t character = 1, decoded; character <= 0x10FFFF; character += 7) {
		if (character >= 0xD800 && character <= 0xDFFF)
			continue;
		buffer_truncate(&out, 0);
		text_encode(&out, character);
		assert_int_equal(text_decode(out.bytes, &decoded), out.length);
		assert_int_equal(decoded, character);
	}
	buffer_free(&out);
	assert_int_equal(text_prefix("a日本", 6), 4);
}

TEST(numbers_stay_short)
{
	assert_string_equal(format_count(0).text, "0");
	assert_string_equal(format_count(0.42).text, "0.4");
	assert_string_equal(format_count(999.7).text, "1.0k");
	assert_string_equal(format_count(10900).text, "10.9k");
	assert_string_equal(format_count(218000).text, "218k");
	assert_string_equal(format_count(UNKNOWN).text, "-");
	assert_string_equal(format_bytes(261095424).text, "249 MB");
	assert_string_equal(format_duration(0.00003).text, "30 us");
	assert_string_equal(format_duration(300).text, "5 min");
	assert_string_equal(format_iso8601(INT64_C(1798207337000000)).text, "2026-12-25T14:02:17Z");
}

TEST(a_map_finds_what_was_entered)
{
	struct arena arena = { 0 };
	struct map map = { 0 };
	int items[1000];

	for (int i = 0; i < 1000; i++)
		map_enter(&map, &arena, i % 2 ? "odd" : NULL, format_count(i).text)->item =
			&items[i];
	assert_int_equal(map.count, 1000);
	assert_ptr_equal(map_find(&map, "odd", "77"), &items[77]);
	assert_ptr_equal(map_find(&map, NULL, "78"), &items[78]);
	assert_null(map_find(&map, "", "78"));
	arena_free(&arena);
}

TEST(names_are_quoted_only_when_they_must_be)
{
	struct arena arena = { 0 };
	const struct engine *pg = engine_find("postgresql"), *ms = engine_find("mssql");

	assert_string_equal(engine_quote(pg, &arena, "public", "orders"), "public.orders");
	assert_string_equal(engine_quote(pg, &arena, "all", "order"), "\"all\".\"order\"");
	assert_string_equal(engine_quote(pg, &arena, "A", "b\"c"), "\"A\".\"b\"\"c\"");
	assert_string_equal(engine_quote(pg, &arena, NULL, "a\\\n"), "U&\"a\\\\\\000A\"");
	assert_string_equal(engine_quote(ms, &arena, "dbo", "Orders"), "dbo.Orders");
	assert_string_equal(engine_quote(ms, &arena, "Order", "a]b"), "[Order].[a]]b]");
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(controls_and_bad_bytes_are_spelled_out),
		cmocka_unit_test(every_character_survives_encoding),
		cmocka_unit_test(numbers_stay_short),
		cmocka_unit_test(a_map_finds_what_was_entered),
		cmocka_unit_test(names_are_quoted_only_when_they_must_be),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
