/* What each key does to the dashboard. A key that can do nothing says why. */
#include <string.h>
#include <time.h>

#include "ui/dashboard.h"
#include "ui/finding.h"

#define FAR_COLUMNS 10
#define FAR_ROWS 1000000
#define SLOWEST 0.25
#define FASTEST 256.0

/* One key being dealt with. */
struct stroke {
	struct dashboard *dashboard;
	const struct scene *scene;
	struct cursor *cursor;
	struct command command;
};

static void tell(const struct stroke *stroke, const char *note)
{
	const struct report *report = stroke->scene->report;

	stroke->dashboard->note = note;
	stroke->dashboard->note_time_us = report ? report->time_us : 0;
}

static void show(struct dashboard *dashboard, int view, enum sheet sheet)
{
	dashboard->view = (view + VIEW_COUNT) % VIEW_COUNT;
	dashboard->sheet = sheet;
	dashboard->scroll = 0;
}

static void toggle_sheet(struct stroke *stroke, int sheet)
{
	struct dashboard *dashboard = stroke->dashboard;

	show(dashboard, dashboard->view, (int)dashboard->sheet == sheet ? SHEET_NONE : sheet);
}

static void choose_view(struct stroke *stroke, int view)
{
	show(stroke->dashboard, view, SHEET_NONE);
}

static void turn_view(struct stroke *stroke, int direction)
{
	choose_view(stroke, (int)stroke->dashboard->view + direction);
}

static void move_rows(struct stroke *stroke, int rows)
{
	struct dashboard *dashboard = stroke->dashboard;
	struct cursor *cursor = stroke->cursor;

	if (dashboard->sheet) {
		dashboard->scroll = MAX(dashboard->scroll + rows, 0);
		return;
	}
	cursor->index = MAX(cursor->index + rows, 0);
	if (dashboard->view == VIEW_OVERVIEW)
		cursor->index = MIN(cursor->index, dashboard->outcome.page_rows);
	cursor->follows = true;
	cursor->key = 0;
}

static void move_pages(struct stroke *stroke, int pages)
{
	move_rows(stroke, pages * MAX(stroke->dashboard->outcome.page_rows, 1));
}

static void open_selection(struct stroke *stroke, int unused)
{
	struct dashboard *dashboard = stroke->dashboard;
	const struct outcome *outcome = &dashboard->outcome;
	struct cursor *cursor = stroke->cursor;

	(void)unused;
	if (dashboard->sheet) {
		show(dashboard, dashboard->view, SHEET_NONE);
	} else if (outcome->link != VIEW_OVERVIEW) {
		cursor = &dashboard->cursors[outcome->link];
		*cursor = (struct cursor){ .key = outcome->link_key, .follows = true };
		show(dashboard, outcome->link, SHEET_NONE);
	} else if (outcome->object) {
		cursor->key = outcome->link_key;
		cursor->follows = true;
		show(dashboard, dashboard->view, SHEET_ROW);
	} else {
		show(dashboard, dashboard->view, SHEET_VERDICT);
	}
}

/* Undoes one thing at a time, until the overview shows the present. */
static void go_back(struct stroke *stroke, int unused)
{
	struct dashboard *dashboard = stroke->dashboard;

	(void)unused;
	if (stroke->scene->measuring)
		stroke->command.kind = COMMAND_CANCEL_DENSITY;
	else if (dashboard->sheet)
		show(dashboard, dashboard->view, SHEET_NONE);
	else if (stroke->cursor->filter[0])
		stroke->cursor->filter[0] = '\0';
	else if (dashboard->view != VIEW_OVERVIEW)
		show(dashboard, VIEW_OVERVIEW, SHEET_NONE);
	else if (stroke->cursor->index > 0)
		stroke->cursor->index = 0;
	else if (stroke->scene->paused && !stroke->scene->replay)
		stroke->command.kind = COMMAND_RESUME;
}

static bool shows_list(const struct stroke *stroke)
{
	if (!stroke->dashboard->sheet && dashboard_views[stroke->dashboard->view]->table)
		return true;
	tell(stroke, "The lists of views 2 to 6 can be sorted and filtered.");
	return false;
}

static void ask_filter(struct stroke *stroke, int unused)
{
	struct prompt *prompt = &stroke->dashboard->prompt;

	(void)unused;
	if (!shows_list(stroke))
		return;
	prompt_open(prompt, PROMPT_FILTER, "Filter:", COMMAND_NONE);
	memcpy(prompt->input, stroke->cursor->filter, sizeof(prompt->input));
}

/* Goes round the columns on screen, and through the list's own order. Direction 0 reverses. */
static void sort(struct stroke *stroke, int direction)
{
	const int stops = TABLE_MAX_COLUMNS + 1;
	struct cursor *cursor = stroke->cursor;

	if (!shows_list(stroke))
		return;
	cursor->reversed = direction == 0 && !cursor->reversed;
	while (direction) {
		cursor->sort = (cursor->sort + direction + stops) % stops;
		if (!cursor->sort || cursor->sortable & 1U << (cursor->sort - 1))
			break;
	}
	cursor->index = 0;
	cursor->follows = false;
}

static void zoom(struct stroke *stroke, int direction)
{
	struct dashboard *dashboard = stroke->dashboard;
	int wanted = dashboard->viewport.zoom + direction;

	if (!dashboard->outcome.charted)
		tell(stroke, "There is no time axis here to zoom. Views 1 and 2 have one.");
	else if (wanted < 0 || wanted >= AXIS_ZOOMS)
		tell(stroke, wanted < 0 ? "A column is one second; [ zooms out."
					: "A column is one hour; ] zooms in.");
	else
		dashboard->viewport.zoom = wanted;
}

static int64_t moment(const struct stroke *stroke)
{
	return stroke->scene->report->time_us / SECOND_US;
}

static void seek(struct stroke *stroke, int64_t second)
{
	const struct scene *scene = stroke->scene;
	struct span extent = timeline_extent(scene->timeline);
	bool forward = second > moment(stroke);

	second = MIN(MAX(second, extent.from + 1), extent.to);
	if (forward && !scene->replay && !scene->paused)
		tell(stroke, "This is the present. Left goes back in time.");
	else if (forward && !scene->replay && second == extent.to)
		stroke->command.kind = COMMAND_RESUME;
	else if (forward ? second <= moment(stroke) : second >= moment(stroke))
		tell(stroke,
		     forward ? "This is the end of the recording." : "The history starts here.");
	else
		stroke->command = (struct command){ COMMAND_SEEK, .time_us = second * SECOND_US };
}

static void move_time(struct stroke *stroke, int columns)
{
	seek(stroke,
	     moment(stroke) + (int64_t)columns * axis_step(stroke->dashboard->viewport.zoom));
}

/* A second's verdict is the one at its end, so the moment that shows it is the second after. */
static void seek_change(struct stroke *stroke, int direction)
{
	int64_t shown = moment(stroke) - 1;
	int64_t change = timeline_next_change(stroke->scene->timeline, shown, direction);

	/* From a calm or a silent stretch, what is wanted is the trouble before it. */
	if (direction < 0 && !verdict_is_finding(stroke->scene->report->verdict.id)) {
		int64_t last = finding_last_second(stroke->scene);

		if (last >= 0)
			change = timeline_next_change(stroke->scene->timeline, last + 1, direction);
	}
	if (change == shown)
		tell(stroke, direction > 0 ? "The verdict does not change after this."
					   : "The verdict did not change before this.");
	else
		seek(stroke, change + 1);
}

static void seek_mark(struct stroke *stroke, int direction)
{
	size_t count;
	const struct timeline_mark *marks = timeline_marks(stroke->scene->timeline, &count);

	for (size_t i = 0; i < count; i++) {
		int64_t second = marks[direction > 0 ? i : count - 1 - i].time_us / SECOND_US + 1;

		if ((second - moment(stroke)) * direction > 0) {
			seek(stroke, second);
			return;
		}
	}
	tell(stroke, direction > 0 ? "There is no later mark." : "There is no earlier mark.");
}

static void toggle_pause(struct stroke *stroke, int unused)
{
	(void)unused;
	stroke->command.kind = stroke->scene->paused ? COMMAND_RESUME : COMMAND_PAUSE;
}

static void change_speed(struct stroke *stroke, int direction)
{
	double speed = fmin(fmax(ldexp(stroke->scene->speed, direction), SLOWEST), FASTEST);

	if (stroke->scene->replay)
		stroke->command = (struct command){ COMMAND_SPEED, .speed = speed };
	else
		tell(stroke, "Only a replay has a speed. [ and ] zoom.");
}

static void ask_time(struct stroke *stroke, int unused)
{
	(void)unused;
	prompt_open(&stroke->dashboard->prompt, PROMPT_LINE,
		    "Go to HH:MM[:SS], +SECONDS or a mark:", COMMAND_JUMP);
}

static void ask_mark(struct stroke *stroke, int unused)
{
	struct prompt *prompt = &stroke->dashboard->prompt;
	size_t count;

	(void)unused;
	timeline_marks(stroke->scene->timeline, &count);
	prompt_open(prompt, PROMPT_LINE, "Name the phase that starts now:", COMMAND_MARK);
	prompt->fallback = arena_printf(&prompt->arena, "mark %zu", count + 1);
}

static void ask_file(struct stroke *stroke, int unused)
{
	struct prompt *prompt = &stroke->dashboard->prompt;
	time_t now = (time_t)moment(stroke);
	struct tm parts;
	char name[64];

	(void)unused;
	prompt_open(prompt, PROMPT_LINE, "Save the history as:", COMMAND_SAVE);
	if (localtime_r(&now, &parts) &&
	    strftime(name, sizeof(name), "keytop-%Y%m%d-%H%M%S.ktop", &parts))
		prompt->fallback = arena_text(&prompt->arena, name);
}

static void copy(struct stroke *stroke, int sql)
{
	const struct outcome *outcome = &stroke->dashboard->outcome;
	struct prompt *prompt = &stroke->dashboard->prompt;

	if (stroke->dashboard->no_clipboard) {
		tell(stroke, "This terminal has no clipboard. keytop --report prints the finding.");
	} else if (!sql) {
		stroke->command.kind = COMMAND_COPY;
	} else if (outcome->n_sql == 0) {
		tell(stroke, "There is no SQL here to copy. v shows the verdict's advice.");
	} else {
		prompt_open(prompt, PROMPT_SQL, NULL, COMMAND_NONE);
		prompt->question =
			arena_printf(&prompt->arena, "Copy which SQL? 1 to %d:", outcome->n_sql);
		for (; prompt->n_sql < outcome->n_sql; prompt->n_sql++)
			prompt->sql[prompt->n_sql] =
				arena_text(&prompt->arena, outcome->sql[prompt->n_sql]);
		if (prompt->n_sql == 1)
			stroke->command = prompt_choose_sql(prompt, 0);
	}
}

static void ask_density(struct stroke *stroke, int unused)
{
	const struct outcome *outcome = &stroke->dashboard->outcome;
	struct prompt *prompt = &stroke->dashboard->prompt;

	(void)unused;
	if (stroke->dashboard->view != VIEW_INDEXES || !outcome->object) {
		tell(stroke, "Select an index in view 4 first; d then reads its density.");
		return;
	}
	prompt_open(prompt, PROMPT_CONSENT, "Read it? y/n", COMMAND_DENSITY);
	prompt->command.database = arena_text(&prompt->arena, outcome->database);
	prompt->command.text = arena_text(&prompt->arena, outcome->object);
	prompt->warning = arena_printf(
		&prompt->arena,
		"To find its density the server reads all %s of %s, from disk where it is not "
		"cached. That is outside keytop's budget. Esc stops it at any time.",
		is_known(outcome->object_bytes) ? format_bytes(outcome->object_bytes).text
						: "pages",
		outcome->object);
}

static void ask_scan(struct stroke *stroke, int unused)
{
	const struct probe_state *probe =
		probe_unavailable(stroke->scene->report, PROBE_NAME_PAGES);
	struct prompt *prompt = &stroke->dashboard->prompt;

	(void)unused;
	show(stroke->dashboard, VIEW_PAGES, SHEET_NONE);
	prompt_open(prompt, PROMPT_CONSENT, "Look at pages now? y/n", COMMAND_SCAN_PAGES);
	prompt->warning = probe ? arena_printf(&prompt->arena, "keytop is not looking at pages: %s",
					       probe->reason)
				: "One look will be made now, outside keytop's budget.";
}

static void quit(struct stroke *stroke, int unused)
{
	(void)unused;
	stroke->command.kind = COMMAND_QUIT;
}

enum need {
	NEED_NOTHING,
	NEED_DATA,
	NEED_SERVER
};

static const struct binding {
	int keys[3];
	void (*act)(struct stroke *stroke, int argument);
	int argument;
	enum need need;
} bindings[] = {
	{ { 'q', 'Q' }, quit, 0, NEED_NOTHING },
	{ { '?', 'h', PRESS_HELP }, toggle_sheet, SHEET_HELP, NEED_NOTHING },
	{ { 'v' }, toggle_sheet, SHEET_VERDICT, NEED_DATA },
	{ { '1' }, choose_view, VIEW_OVERVIEW, NEED_NOTHING },
	{ { '2' }, choose_view, VIEW_WAITS, NEED_NOTHING },
	{ { '3' }, choose_view, VIEW_PAGES, NEED_NOTHING },
	{ { '4' }, choose_view, VIEW_INDEXES, NEED_NOTHING },
	{ { '5' }, choose_view, VIEW_SESSIONS, NEED_NOTHING },
	{ { '6' }, choose_view, VIEW_LOAD, NEED_NOTHING },
	{ { PRESS_TAB }, turn_view, 1, NEED_NOTHING },
	{ { PRESS_BACK_TAB }, turn_view, -1, NEED_NOTHING },
	{ { PRESS_UP, 'k' }, move_rows, -1, NEED_NOTHING },
	{ { PRESS_DOWN, 'j' }, move_rows, 1, NEED_NOTHING },
	{ { PRESS_HOME, 'g' }, move_rows, -FAR_ROWS, NEED_NOTHING },
	{ { PRESS_END, 'G' }, move_rows, FAR_ROWS, NEED_NOTHING },
	{ { PRESS_PAGE_UP }, move_pages, -1, NEED_NOTHING },
	{ { PRESS_PAGE_DOWN }, move_pages, 1, NEED_NOTHING },
	{ { PRESS_ENTER }, open_selection, 0, NEED_DATA },
	{ { PRESS_ESCAPE, PRESS_BACKSPACE }, go_back, 0, NEED_NOTHING },
	{ { '/' }, ask_filter, 0, NEED_DATA },
	{ { '<' }, sort, -1, NEED_DATA },
	{ { '>' }, sort, 1, NEED_DATA },
	{ { 'r' }, sort, 0, NEED_DATA },
	{ { ' ', 'p' }, toggle_pause, 0, NEED_DATA },
	{ { PRESS_LEFT }, move_time, -1, NEED_DATA },
	{ { PRESS_RIGHT }, move_time, 1, NEED_DATA },
	{ { PRESS_FAR_LEFT, 'H' }, move_time, -FAR_COLUMNS, NEED_DATA },
	{ { PRESS_FAR_RIGHT, 'L' }, move_time, FAR_COLUMNS, NEED_DATA },
	{ { '[' }, zoom, 1, NEED_DATA },
	{ { ']' }, zoom, -1, NEED_DATA },
	{ { 'N' }, seek_change, -1, NEED_DATA },
	{ { 'n' }, seek_change, 1, NEED_DATA },
	{ { ',' }, seek_mark, -1, NEED_DATA },
	{ { '.' }, seek_mark, 1, NEED_DATA },
	{ { 't' }, ask_time, 0, NEED_DATA },
	{ { '-' }, change_speed, -1, NEED_DATA },
	{ { '+', '=' }, change_speed, 1, NEED_DATA },
	{ { 'y' }, copy, false, NEED_DATA },
	{ { 'c' }, copy, true, NEED_DATA },
	{ { 'm' }, ask_mark, 0, NEED_SERVER },
	{ { 's' }, ask_file, 0, NEED_SERVER },
	{ { 'd' }, ask_density, 0, NEED_SERVER },
	{ { 'f' }, ask_scan, 0, NEED_SERVER },
};

static const struct binding *find_binding(int key)
{
	for (const struct binding *binding = bindings; binding < bindings + ARRAY_LEN(bindings);
	     binding++)
		for (size_t i = 0; i < ARRAY_LEN(binding->keys) && binding->keys[i]; i++)
			if (binding->keys[i] == key)
				return binding;
	return NULL;
}

struct command dashboard_press(struct dashboard *dashboard, const struct scene *scene, int key)
{
	struct stroke stroke = { dashboard, scene, &dashboard->cursors[dashboard->view], { 0 } };
	const struct binding *binding = find_binding(key);

	if (dashboard->prompt.kind) {
		dashboard->pressed = true;
		return prompt_press(&dashboard->prompt, stroke.cursor, key);
	}
	/* Keys that were typed ahead act on the screen that the user would have seen. */
	if (dashboard->pressed && binding)
		dashboard_paint(dashboard, scene, dashboard->canvas.columns,
				dashboard->canvas.rows);
	dashboard->pressed = true;
	dashboard->note = NULL;
	if (!binding)
		tell(&stroke, "That key does nothing. ? lists the keys.");
	else if (binding->need != NEED_NOTHING &&
		 (!scene->report || !scene->timeline || scene->indexing))
		tell(&stroke, "There is no data yet.");
	else if (binding->need == NEED_SERVER && scene->replay)
		tell(&stroke, "That needs a live server; this is a recording.");
	else
		binding->act(&stroke, binding->argument);
	return stroke.command;
}
