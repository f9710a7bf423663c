#include "ui/prompt.h"

#include <string.h>

#include "ui/press.h"
#include "util/text.h"

void prompt_open(struct prompt *prompt, enum prompt_kind kind, const char *question,
		 enum command_kind command)
{
	arena_free(&prompt->arena);
	*prompt = (struct prompt){ .kind = kind, .question = question, .command.kind = command };
}

struct command prompt_choose_sql(struct prompt *prompt, int index)
{
	struct buffer escaped = { 0 };

	prompt->kind = PROMPT_NONE;
	if (index < 0 || index >= prompt->n_sql)
		return (struct command){ 0 };
	text_escape(&escaped, prompt->sql[index], false);
	return (struct command){ .kind = COMMAND_COPY_TEXT,
				 .text = buffer_finish(&escaped, &prompt->arena) };
}

static void edit(char *input, int key)
{
	size_t length = strlen(input);

	if (key == PRESS_CLEAR || key == PRESS_ESCAPE) {
		input[0] = '\0';
	} else if (key == PRESS_BACKSPACE) {
		input[length ? text_prefix(input, length - 1) : 0] = '\0';
	} else if (key >= ' ' && key <= UINT8_MAX && length + 1 < INPUT_BYTES) {
		input[length] = (char)key;
		input[length + 1] = '\0';
	}
}

struct command prompt_press(struct prompt *prompt, struct cursor *cursor, int key)
{
	const struct command none = { 0 };
	enum prompt_kind kind = prompt->kind;

	if (kind == PROMPT_SQL)
		return prompt_choose_sql(prompt, key == PRESS_ENTER ? 0 : key - '1');
	if (kind == PROMPT_CONSENT) {
		prompt->kind = PROMPT_NONE;
		return key == 'y' || key == 'Y' ? prompt->command : none;
	}
	edit(prompt->input, key);
	if (key == PRESS_ENTER || key == PRESS_ESCAPE)
		prompt->kind = PROMPT_NONE;
	if (kind == PROMPT_FILTER) {
		memcpy(cursor->filter, prompt->input, sizeof(cursor->filter));
		cursor->index = 0;
		cursor->follows = false;
		return none;
	}
	prompt->command.text = prompt->input[0] ? prompt->input : prompt->fallback;
	return key == PRESS_ENTER && prompt->command.text ? prompt->command : none;
}
