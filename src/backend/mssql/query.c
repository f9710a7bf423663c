#include "backend/mssql/query.h"

#include <poll.h>
#include <string.h>

#define DECLARE "DECLARE "

void batch_call(struct buffer *batch, const char *database, const char *statement,
		const char *format, ...)
{
	struct arena arena = { 0 };
	const char *parameters = statement + strlen(DECLARE);
	size_t length = strcspn(parameters, ";");
	va_list args;

	buffer_add(batch, "EXEC ");
	if (database) {
		engine_mssql.quote_name(batch, database);
		buffer_add_char(batch, '.');
	}
	buffer_add(batch, "sys.sp_executesql ");
	engine_mssql.quote_string(batch, parameters + length + strlen(";\n"));
	buffer_printf(batch, ", N'%.*s', ", (int)length, parameters);
	va_start(args, format);
	buffer_printf(batch, "%s;\n", arena_vprintf(&arena, format, args));
	va_end(args);
	arena_free(&arena);
}

void wire_close(struct wire *wire)
{
	if (wire->process)
		dbclose(wire->process);
	wire->process = NULL;
}

/* db-lib would look up from its wait only once a second. False if it is time to give up. */
static bool await_reply(const struct wire *wire, const struct exchange *exchange)
{
	struct pollfd events[] = { { dbiordesc(wire->process), POLLIN, 0 },
				   { exchange->stop ? exchange->stop->fd : -1, POLLIN, 0 },
				   { exchange->cancel ? exchange->cancel->fd : -1, POLLIN, 0 } };

	while (!exchange_is_over(exchange))
		if (poll(events, ARRAY_LEN(events), clock_timeout_ms(exchange->deadline_us)) > 0 &&
		    events[0].revents)
			return true;
	return false;
}

/* False if the connection is of no more use. Closing it makes the server abandon the batch. */
static bool converse(struct wire *wire, struct exchange *exchange, const char *batch,
		     struct reply *reply)
{
	if (dbcmd(wire->process, batch) == FAIL || dbsqlsend(wire->process) == FAIL)
		return false;
	if (await_reply(wire, exchange)) {
		if (!reply_read(reply, wire->process) && !exchange->cancelled)
			return false;
	} else if (wire->stop && wakeup_is_raised(wire->stop)) {
		return false;
	} else {
		exchange_begin_cancel(exchange);
		dbcancel(wire->process);
	}
	return !dbdead(wire->process) && !exchange->library_error;
}

static void charge(struct wire *wire, struct probe_call *call, int64_t elapsed_us)
{
	if (!wire->round_trip_us || elapsed_us < wire->round_trip_us)
		wire->round_trip_us = elapsed_us;
	call->cost_us += elapsed_us - wire->round_trip_us;
}

static enum probe_status lose(struct wire *wire, const struct exchange *exchange)
{
	if (exchange->cancelled)
		error_set(&wire->loss, "the server stopped answering");
	else if (exchange->server_error)
		wire->loss = exchange->server_text;
	else if (exchange->library_error && exchange->library_error != SYBESEOF)
		wire->loss = exchange->library_text;
	else
		error_set(&wire->loss, "the server closed the connection");
	wire_close(wire);
	return PROBE_LOST;
}

enum probe_status wire_run(struct wire *wire, struct probe_call *call, const char *batch,
			   struct reply *reply)
{
	struct exchange exchange = { .stop = wire->stop,
				     .cancel = call->cancel,
				     .deadline_us = call->deadline_us };
	enum probe_status status = PROBE_OK;
	int64_t started_us = clock_now_us();

	*reply = (struct reply){ 0 };
	dblib_listen(&exchange);
	if (!wire->process)
		status = PROBE_LOST;
	else if (exchange_is_over(&exchange))
		status = PROBE_TIMEOUT;
	else if (!converse(wire, &exchange, batch, reply))
		status = lose(wire, &exchange);
	else
		charge(wire, call, clock_now_us() - started_us);
	dblib_listen(NULL);

	wire->server_error = exchange.server_error;
	if (status == PROBE_LOST) {
		call->err = wire->loss;
	} else if (status == PROBE_TIMEOUT || exchange.cancelled) {
		status = PROBE_TIMEOUT;
		error_set(&call->err, "the server did not answer in time");
	} else if (exchange.server_error) {
		/* An error after some rows can leave every return code successful. */
		status = PROBE_UNAVAILABLE;
		call->err = exchange.server_text;
	}
	if (status != PROBE_OK)
		reply_free(reply);
	return status;
}

bool wire_was_denied(const struct wire *wire)
{
	/* Newer releases refuse some views, dm_exec_connections among them, with 371. */
	static const int denials[] = { 229, 230, 262, 297, 300, 371, 916 };

	for (size_t i = 0; i < ARRAY_LEN(denials); i++)
		if (wire->server_error == denials[i])
			return true;
	return false;
}
