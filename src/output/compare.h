/* A judged comparison in each of its forms. Each appends whole lines, fully escaped. */
#ifndef KEYTOP_OUTPUT_COMPARE_H
#define KEYTOP_OUTPUT_COMPARE_H

#include "analyze/compare.h"
#include "util/buffer.h"

void compare_write_text(struct buffer *out, const struct comparison *comparison, bool ascii);
void compare_write_markdown(struct buffer *out, const struct comparison *comparison, bool ascii);
void compare_write_json(struct buffer *out, const struct comparison *comparison);

#endif
