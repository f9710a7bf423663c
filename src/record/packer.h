/* Text into gzip members, in such a way that a member is whole after every piece. */
#ifndef KEYTOP_RECORD_PACKER_H
#define KEYTOP_RECORD_PACKER_H

#include "util/buffer.h"

enum {
	/* An empty final block, the checksum and the length. */
	PACKER_ENDING_BYTES = 10
};

struct packer;

struct packer *packer_new(void);
void packer_free(struct packer *packer);

/*
 * Appends the text, compressed, and an ending. To go on with the same member, put the next piece
 * in the place of that ending; to start a new one, keep the ending and call packer_restart().
 */
void packer_pack(struct packer *packer, const char *text, size_t length, struct buffer *out);
void packer_restart(struct packer *packer);

#endif
