/* Throughput against active sessions, up to the moment shown. */
#ifndef KEYTOP_UI_CURVE_H
#define KEYTOP_UI_CURVE_H

#include "ui/frame.h"

void curve_draw(const struct frame *frame, struct area area);

#endif
