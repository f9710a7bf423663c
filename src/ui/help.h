/* The keys, and how to read the charts. */
#ifndef KEYTOP_UI_HELP_H
#define KEYTOP_UI_HELP_H

#include "ui/frame.h"

void help_describe(const struct frame *frame, struct flow *flow);

#endif
