/* Reports as JSON. The field names are a contract: add, but never rename or remove. */
#ifndef KEYTOP_OUTPUT_JSON_H
#define KEYTOP_OUTPUT_JSON_H

#include <jansson.h>

#include "analyze/report.h"

#define JSON_SCHEMA 1

/* All of these return a new reference. */
json_t *json_of_report(const struct report *report);

/* Untrusted bytes. One that is no UTF-8 is spelled out as \xE9. NULL gives null. */
json_t *json_of_text(const char *text);

/* Rounded to what a measurement can mean. UNKNOWN gives null. */
json_t *json_of_number(double value);

/* Appends the value and a newline, in ASCII with no control character, and releases the value. */
void json_print(struct buffer *out, json_t *value, bool one_line);

#endif
