/* keytop -- COMMAND: a report on the time for which the command runs. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/console.h"
#include "app/recording.h"
#include "app/signals.h"
#include "app/survey.h"

/* A server's sessions hand in the last of their counts as they exit, just after their client. */
#define SETTLE_US (100 * MILLISECOND_US)

/* As shells have them. */
enum {
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
	EXIT_SIGNAL_BASE = 128
};

extern char **environ; /* NOLINT(readability-redundant-declaration): not in every unistd.h */

/* Returns 0 or an errno. Standard output is kept for the report. */
static int spawn(char **command, pid_t *child)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t ignored;

	(void)sigemptyset(&ignored);
	(void)sigaddset(&ignored, SIGPIPE);
	(void)sigaddset(&ignored, SIGXFSZ);
	(void)posix_spawnattr_init(&attributes);
	(void)posix_spawnattr_setsigdefault(&attributes, &ignored);
	(void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
	(void)posix_spawn_file_actions_init(&actions);
	(void)posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

	int failure = posix_spawnp(child, command[0], &actions, &attributes, command, environ);

	(void)posix_spawn_file_actions_destroy(&actions);
	(void)posix_spawnattr_destroy(&attributes);
	return failure;
}

/* A request to stop is the command's to act on. The report follows when it has. */
static int await(struct watch *watch, pid_t child)
{
	int status = 0;

	while (waitpid(child, &status, WNOHANG) == 0) {
		int sent = signals_take_sent();

		if (sent)
			(void)kill(child, sent);
		watch_wait(watch, watch->now_us + SECOND_US, NULL);
	}
	return WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

static int abandon(struct watch *watch, int status)
{
	struct error err;

	if (!watch_close(watch, NULL, &err))
		console_complain(err.message);
	return status;
}

int mode_wrap(const struct options *options, struct error *err)
{
	struct watch watch;
	struct survey survey;
	pid_t child;
	int status = watch_open(&watch, options, LONGEST_TIMELINE_S, err);

	if (status != OUTCOME_DONE)
		return status;

	/* The span starts once the counters have been read, but needs the records before that. */
	watch.memory = replay_new();
	watch_flush(&watch);
	if (signals_stop())
		return abandon(&watch, OUTCOME_STOPPED);
	if ((errno = spawn(options->command, &child))) {
		status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
		error_set_errno(err, "cannot run %s", options->command[0]);
		console_complain(err->message);
		return abandon(&watch, status);
	}
	survey_follow(&survey, &watch);
	status = await(&watch, child);
	(void)watch_until(&watch, watch.now_us + SETTLE_US);

	bool sound = survey_end(&survey, &watch, err);

	if (survey_print(&survey, options, err) != OUTCOME_DONE || !sound)
		status = OUTCOME_FAILED;
	survey_free(&survey);
	return status;
}
