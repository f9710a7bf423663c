/* OSC 52: the sequence that asks a terminal, even across ssh, to fill its clipboard. */
#ifndef KEYTOP_UI_CLIPBOARD_H
#define KEYTOP_UI_CLIPBOARD_H

#include "util/buffer.h"

enum multiplexer {
	MULTIPLEXER_NONE,
	MULTIPLEXER_TMUX,
	MULTIPLEXER_SCREEN
};

void clipboard_sequence(struct buffer *out, const char *text, enum multiplexer multiplexer);

#endif
