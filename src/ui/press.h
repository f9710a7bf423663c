/* The keys of the keyboard, whatever a terminal sends for them. */
#ifndef KEYTOP_UI_PRESS_H
#define KEYTOP_UI_PRESS_H

/* Keys are bytes, or one of these. */
enum press {
	PRESS_TAB = '\t',
	PRESS_ENTER = '\n',
	PRESS_CLEAR = 'U' & 0x1F,
	PRESS_ESCAPE = 0x1B,
	PRESS_BACKSPACE = 0x7F,
	PRESS_UP = 0x100,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_FAR_LEFT,
	PRESS_FAR_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BACK_TAB,
	PRESS_HELP,
	PRESS_OTHER
};

#endif
