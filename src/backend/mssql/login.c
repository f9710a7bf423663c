#include "backend/mssql/login.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "config.h"

enum {
	ERROR_NO_MORE_CONNECTIONS = 17809,
	ERROR_AZURE_SESSION_LIMIT = 10928,
	STACK_BYTES = 1 << 20 /* musl's default is too little for TLS and Kerberos */
};

/* Shared by the caller and the thread. Whichever lets go last frees it. */
struct attempt {
	atomic_int holders;
	struct wakeup done;
	struct arena arena;
	struct address address;
	int64_t deadline_us;

	/* The thread's until done is raised. */
	enum open_status status;
	DBPROCESS *process;
	struct error err;
};

/* dbsetifile() is process-wide, and dbopen() reads the file at some point of its own choosing. */
static pthread_mutex_t config_lock = PTHREAD_MUTEX_INITIALIZER;

struct config_file {
	int fd;
	char path[256];
	bool on_disk;
};

static bool config_create(struct config_file *file)
{
	const char *directory = getenv("TMPDIR");

#ifdef HAVE_MEMFD_CREATE
	file->fd = memfd_create("freetds.conf", MFD_CLOEXEC);
	snprintf(file->path, sizeof(file->path), "/proc/self/fd/%d", file->fd);
	if (file->fd >= 0 && access(file->path, R_OK) == 0)
		return true;
	if (file->fd >= 0)
		close(file->fd);
#endif
	snprintf(file->path, sizeof(file->path), "%s/keytop-XXXXXX",
		 directory ? directory : "/tmp");
	file->fd = mkstemp(file->path);
	file->on_disk = file->fd >= 0;
	return file->on_disk;
}

/*
 * Only a configuration file can make FreeTDS 1.3 encrypt, or any version check a certificate. The
 * section's name is sent as the server's, which Azure's gateway routes by.
 */
static bool config_write(const struct config_file *file, const struct attempt *attempt)
{
	static const char *const levels[] = {
		[ENCRYPTION_MANDATORY] = "require",
		[ENCRYPTION_STRICT] = "strict",
		[ENCRYPTION_OPTIONAL] = "request",
		[ENCRYPTION_OFF] = "off",
	};
	const struct address *address = &attempt->address;
	struct buffer text = { 0 };
	bool written;

	buffer_printf(&text, "[%s]\nhost = %s\ntds version = 7.4\nencryption = %s\n", address->host,
		      address->host, levels[address->encryption]);
	buffer_printf(&text, "connect timeout = %d\n",
		      clock_timeout_ms(attempt->deadline_us) / 1000 + 1);
	if (address->instance)
		buffer_printf(&text, "instance = %s\n", address->instance);
	else
		buffer_printf(&text, "port = %d\n", address->port);
	if (address->ca_file)
		buffer_printf(&text, "ca file = %s\n", address->ca_file);
	written = write(file->fd, text.bytes, text.length) == (ssize_t)text.length;
	buffer_free(&text);
	return written;
}

static void config_remove(const struct config_file *file)
{
	if (file->on_disk)
		unlink(file->path);
	if (file->fd >= 0)
		close(file->fd);
}

static DBPROCESS *log_in(const struct address *address, char *config_path)
{
	LOGINREC *login = dblogin();
	DBPROCESS *process = NULL;

	/* Left to itself, FreeTDS retries a failed login as TDS 5.0, the password in clear text. */
	if (login && dbsetlversion(login, DBVERSION_74) && DBSETLCHARSET(login, "UTF-8") &&
	    DBSETLAPP(login, "keytop") && (!address->user || DBSETLUSER(login, address->user)) &&
	    (!address->password || DBSETLPWD(login, address->password)) &&
	    (!address->database || DBSETLDBNAME(login, address->database))) {
		dbsetifile(config_path);
		process = dbopen(login, address->host);
	}
	dbloginfree(login);
	return process;
}

/* db-lib has one code for every way in which a handshake can fail, so list the likely causes. */
static void explain_handshake(const struct address *address, struct error *err)
{
	const char *kerberos = address->user ? ""
					     : "Kerberos may have no ticket: run kinit, or give a "
					       "login with -U. Or ";
	const char *cause = "it may not be SQL Server, or it may insist on another --encrypt";

	if (address->ca_file)
		cause = "its certificate may be untrusted or for another name: give its authority "
			"with --ca-file, or accept it unchecked with -C. If it cannot encrypt, use "
			"--encrypt optional";
	else if (address->encryption == ENCRYPTION_MANDATORY)
		cause = "it may be unable to encrypt: --encrypt optional allows that";
	error_set(err, "the handshake failed. %s%c%s", kerberos,
		  address->user ? cause[0] - 'a' + 'A' : cause[0], cause + 1);
}

static enum open_status explain(const struct exchange *exchange, const struct address *address,
				struct error *err)
{
	if (exchange->server_error) {
		*err = exchange->server_text;
		return exchange->server_error == ERROR_NO_MORE_CONNECTIONS ||
				       exchange->server_error == ERROR_AZURE_SESSION_LIMIT
			       ? OPEN_FULL
			       : OPEN_FAILED;
	}
	switch (exchange->library_error) {
	case SYBETIME:
		error_set(err, "no answer");
		return OPEN_UNREACHABLE;
	case SYBEUHST:
		error_set(err, "unknown host");
		return OPEN_UNREACHABLE;
	case SYBECONN:
	case SYBESOCK:
		*err = exchange->library_text;
		if (address->instance)
			error_set(err, "no such instance answers: check that SQL Server Browser "
				       "runs, or give the port as -S HOST,PORT");
		return OPEN_UNREACHABLE;
	default:
		explain_handshake(address, err);
		return OPEN_FAILED;
	}
}

static enum open_status open_process(struct attempt *attempt)
{
	/* As if already cancelled: a login that times out has nothing to cancel. */
	struct exchange exchange = { .cancelled = true };
	struct config_file file = { .fd = -1 };
	enum open_status status = OPEN_FAILED;

	dblib_listen(&exchange);
	pthread_mutex_lock(&config_lock);
	if (atomic_load(&attempt->holders) == 1)
		error_set(&attempt->err, "given up");
	else if (!config_create(&file) || !config_write(&file, attempt))
		error_set_errno(&attempt->err, "cannot write a configuration for FreeTDS");
	else if ((attempt->process = log_in(&attempt->address, file.path)))
		status = OPEN_OK;
	else
		status = explain(&exchange, &attempt->address, &attempt->err);
	pthread_mutex_unlock(&config_lock);
	dblib_listen(NULL);
	config_remove(&file);
	if (attempt->process)
		fcntl(dbiordesc(attempt->process), F_SETFD, FD_CLOEXEC);
	return status;
}

/* Returns 0 or an errno value. */
static int try_connect(const struct addrinfo *to, int64_t deadline_us)
{
	struct pollfd wait = { socket(to->ai_family, SOCK_STREAM, 0), POLLOUT, 0 };
	int failure = ETIMEDOUT;
	socklen_t size = sizeof(failure);

	if (wait.fd < 0)
		return errno;
	fcntl(wait.fd, F_SETFL, O_NONBLOCK);
	if (connect(wait.fd, to->ai_addr, to->ai_addrlen) != 0 && errno != EINPROGRESS)
		failure = errno;
	else if (poll(&wait, 1, clock_timeout_ms(deadline_us)) > 0)
		getsockopt(wait.fd, SOL_SOCKET, SO_ERROR, &failure, &size);
	close(wait.fd);
	return failure;
}

/* Is there anyone to ask a password for? Logging in without one would count towards a lockout. */
static enum open_status knock(struct attempt *attempt)
{
	const struct address *address = &attempt->address;
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *found;

	if (!address->instance) {
		if (getaddrinfo(address->host, arena_printf(&attempt->arena, "%d", address->port),
				&hints, &found) != 0) {
			error_set(&attempt->err, "unknown host");
			return OPEN_UNREACHABLE;
		}
		int failure = EHOSTUNREACH;

		for (const struct addrinfo *to = found; to && failure; to = to->ai_next)
			failure = try_connect(to, attempt->deadline_us);
		freeaddrinfo(found);
		if (failure) {
			error_set(&attempt->err, "%s", strerror(failure));
			return OPEN_UNREACHABLE;
		}
	}
	error_set(&attempt->err, "no password for %s: set SQLCMDPASSWORD", address->user);
	return OPEN_NEEDS_PASSWORD;
}

static void attempt_release(struct attempt *attempt)
{
	if (atomic_fetch_sub(&attempt->holders, 1) > 1)
		return;
	if (attempt->process)
		dbclose(attempt->process);
	wakeup_close(&attempt->done);
	arena_free(&attempt->arena);
	free(attempt);
}

static void *attempt_run(void *argument)
{
	struct attempt *attempt = argument;
	bool lacks_password = attempt->address.user && !attempt->address.password;

	attempt->status = lacks_password ? knock(attempt) : open_process(attempt);
	wakeup_raise(&attempt->done);
	attempt_release(attempt);
	return NULL;
}

static struct attempt *attempt_start(const struct address *address, int64_t deadline_us,
				     struct error *err)
{
	struct attempt *attempt = xcalloc(1, sizeof(*attempt));
	struct address *copy = &attempt->address;
	const char **strings[] = { &copy->host,	    &copy->instance, &copy->user, &copy->password,
				   &copy->database, &copy->ca_file,  &copy->label };
	pthread_attr_t attributes;
	sigset_t all, before;
	pthread_t thread;

	if (!wakeup_open(&attempt->done, err)) {
		free(attempt);
		return NULL;
	}
	*copy = *address;
	for (size_t i = 0; i < ARRAY_LEN(strings); i++)
		*strings[i] = arena_text(&attempt->arena, *strings[i]);
	attempt->deadline_us = deadline_us;
	atomic_init(&attempt->holders, 2);

	/* Each signal would restart a second of db-lib's timeout. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	int failure = pthread_create(&thread, &attributes, attempt_run, attempt);

	pthread_attr_destroy(&attributes);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (failure) {
		error_set(err, "cannot start a thread: %s", strerror(failure));
		atomic_store(&attempt->holders, 1);
		attempt_release(attempt);
		return NULL;
	}
	pthread_detach(thread);
	return attempt;
}

/* FreeTDS lets these overrule its caller: they could send the password elsewhere, or in clear. */
static bool check_environment(struct error *err)
{
	static const char *const names[] = { "TDSHOST", "TDSPORT", "TDSVER" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		const char *value = getenv(names[i]);

		if (value && !(same_text(names[i], "TDSVER") && same_text(value, "7.4")))
			return error_set(err, "%s would overrule keytop's settings: unset it",
					 names[i]);
	}
	return true;
}

/* These releases go on encrypting with the gateway's keys after it has sent them elsewhere. */
static void blame_redirect(const struct address *address, struct error *err)
{
	if (strstr(address->host, ".database.windows.net") &&
	    (strstr(dbversion(), "1.3.16") || strstr(dbversion(), "1.3.17")))
		error_set(err,
			  "%s. This FreeTDS cannot follow Azure's Redirect policy: use Proxy, or "
			  "FreeTDS 1.5",
			  err->message);
}

enum open_status login_open(const struct address *address, const struct wakeup *stop,
			    int64_t deadline_us, DBPROCESS **process, struct error *err)
{
	struct exchange waiting = { .stop = stop, .deadline_us = deadline_us };
	enum open_status status = OPEN_UNREACHABLE;
	struct attempt *attempt;

#ifndef DBSETENCRYPTION
	if (address->encryption == ENCRYPTION_STRICT) {
		error_set(err, "--encrypt strict needs FreeTDS 1.5, and this is %s", dbversion());
		return OPEN_BAD_TARGET;
	}
#endif
	if (!check_environment(err) || !(attempt = attempt_start(address, deadline_us, err)))
		return OPEN_FAILED;

	struct pollfd events[] = { { attempt->done.fd, POLLIN, 0 },
				   { stop ? stop->fd : -1, POLLIN, 0 } };

	while (!wakeup_is_raised(&attempt->done) && !exchange_is_over(&waiting))
		poll(events, ARRAY_LEN(events), clock_timeout_ms(deadline_us));
	error_set(err, "no answer");
	if (wakeup_is_raised(&attempt->done)) {
		status = attempt->status;
		*err = attempt->err;
		*process = attempt->process;
		attempt->process = NULL;
	}
	attempt_release(attempt);
	if (status == OPEN_UNREACHABLE || status == OPEN_FAILED)
		blame_redirect(address, err);
	return status;
}
