#include "record/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/codec.h"
#include "record/packer.h"

/* With a tick every half second, a record is in the file within a second and a half. */
#define WRITE_EVERY_US SECOND_US

/* Longer members compress better; shorter ones lose less to a damaged byte. */
#define MEMBER_US (30 * SECOND_US)

enum {
	MOST_WAITING_BYTES = 1024 * 1024
};

struct recorder {
	char *path;
	int fd;
	bool regular; /* a pipe or a device cannot be written over, so it gets each ending once */
	struct packer *packer;
	struct buffer lines; /* not yet written */
	int64_t size;
	bool in_member;
	char ending[PACKER_ENDING_BYTES]; /* of the open member */
	int64_t written_us, member_us;
	bool failed;
	struct error failure;
};

static bool write_fully(const struct recorder *recorder, const char *bytes, size_t length,
			int64_t offset)
{
	for (size_t done = 0; done < length;) {
		ssize_t written = recorder->regular
					  ? pwrite(recorder->fd, bytes + done, length - done,
						   offset + (off_t)done)
					  : write(recorder->fd, bytes + done, length - done);

		if (written < 0 && errno != EINTR)
			return false;
		done += (size_t)MAX(written, 0);
	}
	return true;
}

static void fail(struct recorder *recorder)
{
	if (!recorder->failed)
		error_set_errno(&recorder->failure, "cannot write %s", recorder->path);
	recorder->failed = true;
}

/* Puts the bytes at the end of the file, in place of the open member's ending if it has one. */
static void append(struct recorder *recorder, const char *bytes, size_t length)
{
	size_t overlap = recorder->in_member && recorder->regular ? PACKER_ENDING_BYTES : 0;
	int64_t offset = recorder->size - (int64_t)overlap;

	if (recorder->failed)
		return;
	if (write_fully(recorder, bytes, length, offset)) {
		recorder->size = offset + (int64_t)length;
		return;
	}
	fail(recorder);
	/* Take back what part of it was written. If this fails too, the file reads as cut. */
	if (recorder->regular && ftruncate(recorder->fd, recorder->size) == 0)
		(void)write_fully(recorder, recorder->ending, overlap, offset);
}

static void write_lines(struct recorder *recorder)
{
	struct buffer packed = { 0 };

	if (recorder->lines.length == 0)
		return;
	packer_pack(recorder->packer, recorder->lines.bytes, recorder->lines.length, &packed);

	size_t body = packed.length - PACKER_ENDING_BYTES;

	append(recorder, packed.bytes, recorder->regular ? packed.length : body);
	memcpy(recorder->ending, packed.bytes + body, PACKER_ENDING_BYTES);
	recorder->in_member = true;
	buffer_truncate(&recorder->lines, 0);
	buffer_free(&packed);
}

static void end_member(struct recorder *recorder)
{
	write_lines(recorder);
	if (recorder->in_member && !recorder->regular)
		append(recorder, recorder->ending, PACKER_ENDING_BYTES);
	recorder->in_member = false;
	packer_restart(recorder->packer);
}

static bool is_sound(const struct recorder *recorder, struct error *err)
{
	if (recorder->failed)
		*err = recorder->failure;
	return !recorder->failed;
}

/* Opening is not to wait for a reader of a named pipe. */
static int create(const char *path, bool force, struct error *err)
{
	const int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
	struct stat status;
	int fd;

	/* Writing to a pipe or a terminal overwrites nothing. */
	if (stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)))
		fd = open(path, flags);
	else
		fd = open(path, flags | O_CREAT | (force ? 0 : O_EXCL), S_IRUSR | S_IWUSR);
	if (fd < 0 && errno == EEXIST)
		error_set(err, "%s already exists", path);
	else if (fd < 0)
		error_set_errno(err, "cannot create %s", path);
	return fd;
}

/* An overwritten file keeps its mode, so narrow that before anything of the old content is lost. */
static bool prepare(struct recorder *recorder)
{
	struct stat status;

	if (fstat(recorder->fd, &status) != 0 || fcntl(recorder->fd, F_SETFL, 0) != 0)
		return false;
	recorder->regular = S_ISREG(status.st_mode);
	if (!recorder->regular)
		return true;
	/* Some file systems have no modes; that is no reason to refuse a file that is new. */
	if (fchmod(recorder->fd, S_IRUSR | S_IWUSR) != 0 && status.st_size > 0)
		return false;
	return ftruncate(recorder->fd, 0) == 0;
}

char *recorder_default_label(const char *path)
{
	static const char *const extensions[] = { ".gz", ".jsonl", ".json", ".ktop", ".rec" };
	const char *slash = strrchr(path, '/');
	char *label = xstrdup(slash ? slash + 1 : path);

	for (size_t i = 0; i < ARRAY_LEN(extensions); i++) {
		char *dot = strrchr(label, '.');

		if (dot && dot != label && same_text(dot, extensions[i]))
			*dot = '\0';
	}
	return label;
}

static void recorder_free(struct recorder *recorder)
{
	packer_free(recorder->packer);
	buffer_free(&recorder->lines);
	free(recorder->path);
	free(recorder);
}

struct recorder *recorder_open(const char *path, const char *label, bool force, struct error *err)
{
	int fd = create(path, force, err);

	if (fd < 0)
		return NULL;

	struct recorder *recorder = xcalloc(1, sizeof(*recorder));
	char *default_label = recorder_default_label(path);

	recorder->path = xstrdup(path);
	recorder->fd = fd;
	recorder->packer = packer_new();
	if (!prepare(recorder))
		fail(recorder);
	/* The header has a member of its own, so that damage to the records spares it. */
	codec_encode_header(&recorder->lines, label ? label : default_label);
	end_member(recorder);
	free(default_label);
	if (!recorder->failed)
		return recorder;
	if (recorder->regular && !force)
		(void)unlink(path);
	*err = recorder->failure;
	(void)close(fd);
	recorder_free(recorder);
	return NULL;
}

void recorder_add(struct recorder *recorder, struct record *record)
{
	codec_encode(&recorder->lines, record);
	if (recorder->lines.length > MOST_WAITING_BYTES)
		end_member(recorder);
}

void recorder_add_members(struct recorder *recorder, const struct buffer *members)
{
	end_member(recorder);
	append(recorder, members->bytes, members->length);
}

void recorder_set_range(struct recorder *recorder, int64_t from_us, int64_t to_us)
{
	codec_encode_range(&recorder->lines, from_us, to_us);
}

bool recorder_tick(struct recorder *recorder, int64_t now_us, struct error *err)
{
	if (recorder->lines.length > 0 && now_us - recorder->written_us >= WRITE_EVERY_US) {
		if (!recorder->in_member)
			recorder->member_us = now_us;
		recorder->written_us = now_us;
		write_lines(recorder);
		if (now_us - recorder->member_us >= MEMBER_US)
			end_member(recorder);
	}
	return is_sound(recorder, err);
}

bool recorder_close(struct recorder *recorder, struct error *err)
{
	if (!recorder)
		return true;
	end_member(recorder);
	if (close(recorder->fd) != 0 && errno != EINTR)
		fail(recorder);

	bool sound = is_sound(recorder, err);

	recorder_free(recorder);
	return sound;
}
