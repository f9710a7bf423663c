#include "output/finding.h"

#include <string.h>

#include "output/chart.h"
#include "output/course.h"
#include "util/format.h"

/* The JSON has the rest. */
#define MAX_ROWS 5
#define MAX_BLOCKING_ROWS 12

static const char *or_dash(const char *text)
{
	return text ? text : "-";
}

static const char *key_sentence(const struct verdict *verdict)
{
	if (!verdict_is_finding(verdict->id))
		return "";
	if (verdict->key_is_cause == ANSWER_UNKNOWN)
		return " Whether a key is to blame cannot be told yet.";
	if (verdict->key_is_cause == ANSWER_NO)
		return " No key is to blame.";
	return verdict->confidence == CONFIDENCE_CONFIRMED ? " The key is the cause."
							   : " The key is the likely cause.";
}

static const char *headline(const struct verdict *verdict, struct arena *arena)
{
	const char *confidence = confidence_name(verdict->confidence);
	struct buffer text = { 0 };

	buffer_add(&text, verdict->headline ? verdict->headline : verdict_title(verdict->id));
	if (verdict->database && verdict->object)
		buffer_printf(&text, " in %s", verdict->database);
	if (confidence && verdict_is_finding(verdict->id))
		buffer_printf(&text, " (%s)", confidence);
	return buffer_finish(&text, arena);
}

static void write_origin(struct document *doc, const struct report *report)
{
	const struct server *server = &report->server;
	struct buffer text = { 0 };

	if (server->engine) {
		buffer_add(&text, or_dash(server->host));
		if (server->port)
			buffer_printf(&text, ":%d", server->port);
		buffer_printf(&text, ", %s %s%s, ",
			      server->service ? server->service : server->engine->title,
			      or_dash(server->version), server->standby ? " standby" : "");
	}
	buffer_printf(&text, "%s up to %s.", format_duration(report->window_s).text,
		      format_iso8601(report->time_us).text);
	if (report->verdict_held_s >= 1)
		buffer_printf(&text, " The verdict has held for %s.",
			      format_duration(report->verdict_held_s).text);
	if (report->samples > 0) {
		buffer_printf(&text, " %lld sample%s", (long long)report->samples,
			      report->samples == 1 ? "" : "s");
		if (is_known(report->cost_share))
			buffer_printf(&text, "; server cost %.1f%%", report->cost_share * 100);
		buffer_add_char(&text, '.');
	}
	document_paragraph(doc, "%s", text.bytes);
	buffer_free(&text);
}

static void write_caveats(struct document *doc, const struct report *report)
{
	if (report->outage)
		document_paragraph(doc, "Not connected: %s", report->outage);
	if (report->stale && is_known(report->data_age_s))
		document_paragraph(doc, "The last sample is %s old: this is not the present.",
				   format_duration(report->data_age_s).text);
}

static void write_sentences(struct document *doc, const char *title, struct sentences sentences)
{
	if (sentences.count)
		document_heading(doc, "%s", title);
	for (size_t i = 0; i < sentences.count; i++)
		document_item(doc, 0, "%s", sentences.items[i]);
}

static void write_advice(struct document *doc, const struct verdict *verdict, bool futile)
{
	int count = 0;

	for (size_t i = 0; i < verdict->n_advice; i++) {
		const struct advice *advice = &verdict->advice[i];

		if (advice->futile != futile)
			continue;
		if (count++ == 0)
			document_heading(doc, futile ? "What will not help" : "What to try");
		document_item(doc, futile ? 0 : count, "%s", advice->text);
		if (advice->sql)
			document_sql(doc, advice->sql);
	}
}

static void write_secondary(struct document *doc, const struct report *report, struct arena *arena)
{
	if (report->n_secondary)
		document_heading(doc, "Also found");
	for (size_t i = 0; i < report->n_secondary; i++) {
		const struct verdict *verdict = &report->secondary[i];
		const struct advice *first = verdict->n_advice ? verdict->advice : NULL;
		const char *hint = "";

		if (first && first->brief && !first->futile)
			hint = arena_printf(arena, " Try first: %s.", first->brief);
		document_item(doc, 0, "%s. %s%s", headline(verdict, arena),
			      or_dash(verdict->summary), hint);
	}
}

static const char *describe_page(const struct hot_page_row *page, struct arena *arena)
{
	static const char *const motions[] = { [MOTION_UNKNOWN] = "seen once",
					       [MOTION_FIXED] = "fixed",
					       [MOTION_MOVING] = "moving",
					       [MOTION_SCATTERED] = "scattered" };
	const char *part = page_role_ids[page->role];

	if (page->position != POSITION_UNKNOWN)
		part = arena_printf(arena, "%s leaf%s", page_position_ids[page->position],
				    page->position_read ? "" : " (inferred)");
	else if (!part || page->kind == OBJECT_SEQUENCE)
		part = object_kind_ids[page->kind];
	return arena_printf(arena, "%s%s%s", part ? part : "", part ? ", " : "",
			    motions[page->motion]);
}

static void write_hot_pages(struct document *doc, const struct report *report)
{
	struct table table = { 0 };

	if (!report->n_hot_pages)
		return;
	table_column(&table, "OBJECT", ALIGN_ELASTIC);
	table_column(&table, "BLOCK", ALIGN_RIGHT);
	table_column(&table, report->hot_pages[0].pins ? "PINS" : "SESSIONS", ALIGN_RIGHT);
	table_column(&table, "PAGE", ALIGN_LEFT);
	for (size_t i = 0; i < MIN(report->n_hot_pages, MAX_ROWS); i++) {
		const struct hot_page_row *page = &report->hot_pages[i];

		table_cell(&table, page->object ? page->object : "(not traced)");
		if (page->file)
			table_cellf(&table, "%d:%lld", page->file, (long long)page->block);
		else
			table_cellf(&table, "%lld", (long long)page->block);
		table_cell(&table, format_sessions(page->sessions).text);
		table_cell(&table, describe_page(page, &table.arena));
	}
	document_heading(doc, "Hot pages");
	document_table(doc, &table);
}

static void write_indexes(struct document *doc, const struct report *report)
{
	struct table table = { 0 };

	if (!report->n_indexes)
		return;
	table_column(&table, "INDEX", ALIGN_ELASTIC);
	table_column(&table, "KEY", ALIGN_ELASTIC);
	table_column(&table, "INSERTS/S", ALIGN_RIGHT);
	table_column(&table, "READS/INSERT", ALIGN_RIGHT);
	table_column(&table, "SIZE", ALIGN_RIGHT);
	for (size_t i = 0; i < MIN(report->n_indexes, MAX_ROWS); i++) {
		const struct index_row *index = &report->indexes[i];
		const char *shape = key_shape_id(index->key.shape);

		table_cell(&table, index->object);
		table_cellf(&table, "%s%s %s", shape ? shape : "unknown",
			    shape && index->key.guessed ? "?" : "",
			    shape && index->key.column ? index->key.column : "");
		table_cell(&table, format_count(index->inserts_per_s).text);
		if (is_known(index->reads_per_insert))
			table_cellf(&table, "%.2f", index->reads_per_insert);
		else
			table_cell(&table, "-");
		table_cell(&table, format_bytes(index->size_bytes).text);
	}
	document_heading(doc, "Indexes");
	document_table(doc, &table);
}

static void write_statements(struct document *doc, const struct report *report)
{
	struct table table = { 0 };

	if (!report->n_statements)
		return;
	table_column(&table, "SESSIONS", ALIGN_RIGHT);
	table_column(&table, "TOP WAIT", ALIGN_ELASTIC);
	table_column(&table, "STATEMENT", ALIGN_ELASTIC);
	for (size_t i = 0; i < MIN(report->n_statements, MAX_ROWS); i++) {
		const struct statement_row *statement = &report->statements[i];

		table_cell(&table, format_sessions(statement->sessions).text);
		table_cell(&table, or_dash(statement->top_wait));
		table_cell(&table, or_dash(statement->text));
	}
	document_heading(doc, "Statements");
	document_table(doc, &table);
}

static bool is_in_blocking_tree(const struct session_row *row)
{
	return row->depth > 0 || row->blocked > 0;
}

static void write_blocking(struct document *doc, const struct report *report)
{
	const int max_depth = 4;
	struct table table = { 0 };
	size_t involved = 0;

	for (size_t i = 0; i < report->n_sessions; i++)
		involved += is_in_blocking_tree(&report->sessions[i]);
	if (!involved)
		return;
	table_column(&table, "SESSION", ALIGN_LEFT);
	table_column(&table, "BLOCKS", ALIGN_RIGHT);
	table_column(&table, "STATE OR WAIT", ALIGN_ELASTIC);
	table_column(&table, "FOR", ALIGN_RIGHT);
	table_column(&table, "STATEMENT", ALIGN_ELASTIC);
	for (size_t i = 0, listed = 0; i < report->n_sessions && listed < MAX_BLOCKING_ROWS; i++) {
		const struct session_row *row = &report->sessions[i];
		const struct session *session = &row->session;
		double age_s = session->wait ? session->statement_s : session->transaction_s;

		if (!is_in_blocking_tree(row))
			continue;
		listed++;
		table_cellf(&table, "%*s%lld", 2 * MIN(row->depth, max_depth), "",
			    (long long)session->id);
		table_cellf(&table, "%d", row->blocked);
		table_cell(&table, session->wait ? session->wait : or_dash(session->state));
		table_cell(&table, format_duration(age_s).text);
		table_cell(&table, or_dash(session->statement));
	}
	if (involved > MAX_BLOCKING_ROWS)
		document_heading(doc, "Blocking (%d of %zu sessions)", MAX_BLOCKING_ROWS, involved);
	else
		document_heading(doc, "Blocking");
	document_table(doc, &table);
}

static void write_unavailable(struct document *doc, const struct report *report)
{
	if (report->n_unavailable)
		document_heading(doc, "What keytop could not see");
	for (size_t i = 0; i < report->n_unavailable; i++) {
		const struct probe_state *state = &report->unavailable[i];
		const char *fix = state->fix ? state->fix : "";
		bool is_sql = *fix && fix[strlen(fix) - 1] == ';';
		const char *reason = or_dash(state->reason);
		bool open_ended = *reason && !strchr(".?!", reason[strlen(reason) - 1]);

		document_item(doc, 0, "%s: %s%s%s%s", state->probe, reason, open_ended ? "." : "",
			      *fix && !is_sql ? " " : "", is_sql ? "" : fix);
		if (is_sql)
			document_sql(doc, fix);
	}
}

void finding_write(struct document *doc, const struct report *report,
		   const struct timeline *timeline, struct span span)
{
	const struct verdict *verdict = &report->verdict;
	struct arena arena = { 0 };

	document_title(doc, "%s", headline(verdict, &arena));
	document_paragraph(doc, "%s%s", or_dash(verdict->summary), key_sentence(verdict));
	write_origin(doc, report);
	write_caveats(doc, report);
	if (report->samples > 0)
		chart_write(doc, report, timeline, span);
	if (timeline)
		course_write(doc, timeline, span);
	write_sentences(doc, "Evidence", verdict->evidence);
	write_sentences(doc, "Ruled out", verdict->ruled_out);
	write_advice(doc, verdict, false);
	write_advice(doc, verdict, true);
	write_secondary(doc, report, &arena);
	if (report->scaling.summary &&
	    (verdict_is_finding(verdict->id) || report->scaling.result != SCALING_UNKNOWN)) {
		document_heading(doc, "Is this the ceiling?");
		document_item(doc, 0, "%s", report->scaling.summary);
	}
	if (!doc->style.markdown) {
		write_blocking(doc, report);
		write_hot_pages(doc, report);
		write_indexes(doc, report);
		write_statements(doc, report);
	}
	write_unavailable(doc, report);
	arena_free(&arena);
}
