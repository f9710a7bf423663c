#include "ui/trend.h"

#include <string.h>

/* Counters are read every few seconds, so this much at either end is late, and not missing. */
#define SETTLING_S 6

/* Columns from one time of day to the next: enough for the label and some air. */
#define TICK_COLUMNS 14

/* Of a chart's width: how much is kept before a moment in the past, and after one in a replay. */
#define CONTEXT_PART 6

int axis_step(int zoom)
{
	static const int steps[AXIS_ZOOMS] = { 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600 };

	return steps[zoom];
}

struct axis axis_make(const struct frame *frame, int columns)
{
	const struct scene *scene = frame->scene;
	struct axis axis = { frame, MAX(columns, 0), axis_step(frame->viewport->zoom),
			     .cursor = -1 };
	int64_t moment = frame->report->time_us / SECOND_US, end = moment;
	int64_t reach = (int64_t)MAX(columns - 2, 0) * axis.step;

	if (scene->timeline)
		axis.extent = timeline_extent(scene->timeline);
	/* A replay shows a little of what comes next. */
	if (scene->replay)
		end = moment + reach / CONTEXT_PART;
	if (scene->paused)
		end = MAX(end, MIN(frame->viewport->end, moment + reach - reach / CONTEXT_PART));
	end = MIN(end, axis.extent.to);
	if (scene->replay && axis.extent.to - axis.extent.from <= reach)
		end = axis.extent.to;
	frame->outcome->charted = true;
	frame->viewport->end = end = MAX(end, moment);

	/* Columns start at multiples of the step, so that old ones keep their shape. */
	axis.span = (struct span){ ((end - 1) / axis.step + 1 - axis.columns) * axis.step, end };
	if (scene->paused || end > moment)
		axis.cursor = (int)((moment - 1 - axis.span.from) / axis.step);
	return axis;
}

struct axis axis_tail(struct axis axis, int columns)
{
	int dropped = MAX(axis.columns - columns, 0);

	axis.columns -= dropped;
	axis.span.from += (int64_t)dropped * axis.step;
	axis.cursor = MAX(axis.cursor - dropped, -1);
	return axis;
}

struct span axis_column(const struct axis *axis, int column)
{
	int64_t from = axis->span.from + (int64_t)column * axis->step;

	return (struct span){ from, MIN(from + axis->step, axis->span.to) };
}

static int64_t tick_interval(int step)
{
	static const int intervals[] = { 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600 };

	for (size_t i = 0; i < ARRAY_LEN(intervals); i++)
		if (intervals[i] >= TICK_COLUMNS * step && intervals[i] % step == 0)
			return intervals[i];
	return step > 1800 ? 86400 : 43200;
}

/* Writes a label at a column, unless that would touch one that is already there. */
static bool claim(bool *taken, struct pen pen, int column, unsigned style, const char *text)
{
	int width = canvas_measure(pen.canvas, text), room = pen_room(&pen);

	if (column < 0 || column + width > room)
		return false;
	for (int i = MAX(column - 1, 0); i < MIN(column + width + 1, room); i++)
		if (taken[i])
			return false;
	for (int i = 0; i < width; i++)
		taken[column + i] = true;
	pen_skip(&pen, column);
	pen_text(&pen, style, text);
	return true;
}

/* A mark names what follows it, so its name is always to its right, cut short if need be. */
static void draw_mark(bool *taken, struct pen pen, int column, const char *name)
{
	/* Under the cursor, which is where a jump to it lands, it is drawn one column on. */
	column += column + 1 < pen_room(&pen) && taken[column];
	const char *text = arena_printf(&pen.canvas->scratch, "%s%s",
					canvas_choose(pen.canvas, "◆", "*"), name ? name : "");
	int most = MIN(canvas_measure(pen.canvas, text), pen_room(&pen) - column), width = 0;

	for (; width < most && !taken[column + width]; width++)
		taken[column + width] = true;
	pen_skip(&pen, column);
	pen_left(&pen, width - (width > 1 && taken[column + width]), INK_ACCENT,
		 width > 3 || width == most ? text : canvas_choose(pen.canvas, "◆", "*"));
}

void axis_draw(const struct axis *axis, struct pen pen)
{
	const struct frame *frame = axis->frame;
	const struct timeline *timeline = frame->scene->timeline;
	size_t n_marks = 0;
	const struct timeline_mark *marks = timeline ? timeline_marks(timeline, &n_marks) : NULL;
	bool *taken = arena_alloc(frame->arena, (size_t)pen_room(&pen) + 1, sizeof(*taken));
	int64_t interval = tick_interval(axis->step);

	claim(taken, pen, axis->cursor, INK_WARNING | STYLE_BOLD,
	      canvas_choose(pen.canvas, "▲", "^"));
	while (n_marks-- > 0) {
		int64_t second = marks[n_marks].time_us / SECOND_US;

		if (second >= axis->span.from && second < axis->span.to)
			draw_mark(taken, pen, (int)((second - axis->span.from) / axis->step),
				  marks[n_marks].name);
	}
	if (axis->step > 1) {
		const char *scale =
			arena_printf(frame->arena, "%s a column", format_duration(axis->step).text);

		for (int column = 0;
		     column < axis->columns && !claim(taken, pen, column, INK_PLAIN, scale);)
			column++;
	}
	for (int column = 0; column < axis->columns; column++) {
		int64_t second = axis_column(axis, column).from;

		if (second % interval == 0)
			claim(taken, pen, column, INK_FAINT,
			      arena_printf(frame->arena, "%s%.*s",
					   canvas_choose(pen.canvas, "╵", "'"),
					   interval < 60 ? 8 : 5,
					   format_clock(second * SECOND_US).text));
	}
}

/* One of the three is set. */
struct source {
	const enum series *series;
	const enum wait_class *wait_class;
	const char *wait;
};

static bool is_in_history(const struct axis *axis, struct span span)
{
	return span.to > axis->extent.from && span.from < axis->extent.to;
}

static struct trend read_trend(const struct axis *axis, struct source source)
{
	const struct timeline *timeline = axis->frame->scene->timeline;
	struct trend trend = { axis, NULL, UNKNOWN };

	trend.values = arena_alloc(axis->frame->arena, (size_t)axis->columns + 1, sizeof(double));
	for (int column = 0; column < axis->columns; column++) {
		struct span span = axis_column(axis, column);
		double *value = &trend.values[column];

		if (!is_in_history(axis, span))
			*value = UNKNOWN;
		else if (source.series)
			*value = timeline_value(timeline, *source.series, span);
		else if (source.wait_class)
			*value = timeline_class(timeline, *source.wait_class, span);
		else
			*value = timeline_wait(timeline, source.wait, span);
		trend.peak = fmax(trend.peak, *value);
	}
	return trend;
}

struct trend trend_of_series(const struct axis *axis, enum series series)
{
	return read_trend(axis, (struct source){ .series = &series });
}

struct trend trend_of_class(const struct axis *axis, enum wait_class wait_class)
{
	return read_trend(axis, (struct source){ .wait_class = &wait_class });
}

struct trend trend_of_wait(const struct axis *axis, const char *wait)
{
	return read_trend(axis, (struct source){ .wait = wait });
}

static bool is_missing(const struct axis *axis, struct span span)
{
	const struct report *report = axis->frame->report;
	int64_t newest = MAX(axis->extent.to, report->time_us / SECOND_US);

	if (axis->extent.from == axis->extent.to || span.from < axis->extent.from + SETTLING_S / 2)
		return false;
	return report->stale || report->outage || span.to <= newest - SETTLING_S;
}

bool trend_draw_gap(const struct trend *trend, int column, struct pen *pen)
{
	const struct axis *axis = trend->axis;
	struct span span = axis_column(axis, column);
	double value = trend->values[column];

	if (value > 0)
		return false;
	if (is_known(value))
		pen_glyph(pen, INK_FAINT,
			  GLYPH('.', '.')); /* a middle dot would stand above the lowest bar */
	else if (is_in_history(axis, span) && timeline_reset(axis->frame->scene->timeline, span))
		pen_glyph(pen, INK_WARNING | STYLE_BOLD, GLYPH('R', 'R'));
	else if (is_missing(axis, span))
		pen_glyph(pen, INK_WARNING, GLYPH('?', '?'));
	else
		pen_skip(pen, 1);
	return true;
}

struct glyph trend_bar(int eighths)
{
	return GLYPH(U'▁' + (uint32_t)eighths - 1, "__--=*##"[eighths - 1]);
}

void trend_draw_column(const struct trend *trend, int column, struct pen *pen, double top,
		       unsigned style)
{
	/* The last eighth stays free, or sparklines on adjacent rows would run together. */
	const double most = 7;

	if (!trend_draw_gap(trend, column, pen))
		pen_glyph(pen, style,
			  trend_bar((int)fmin(fmax(round(trend->values[column] / top * most), 1),
					      most)));
}

void trend_draw(const struct trend *trend, struct pen pen, double top, unsigned style)
{
	for (int column = 0; column < trend->axis->columns; column++)
		trend_draw_column(trend, column, &pen, top, style);
}

double round_scale(double value)
{
	static const double steps[] = { 1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8 };

	if (!(value > 1) || isinf(value))
		return 1;
	double power = pow(10, floor(log10(value)));

	for (size_t i = 0; i < ARRAY_LEN(steps); i++)
		if (steps[i] * power >= value)
			return steps[i] * power;
	return 10 * power;
}

int scale_to(double share, int cells)
{
	return (int)fmin(fmax(share * cells, 0), cells - 1);
}

void draw_scale(struct area area, double top)
{
	int parts = area.rows >= 16 ? 4 : area.rows >= 6 ? 2 : 1;

	for (int row = 0; row < area.rows; row++)
		area_put(area, area.columns - 1, row, INK_FAINT, GLYPH_BAR);
	for (int part = 0; part < parts; part++) {
		struct pen pen = area_pen(area, area.rows * part / parts);

		pen_right(&pen, area.columns - 1, INK_FAINT,
			  format_round(top * (parts - part) / parts).text);
		pen_glyph(&pen, INK_FAINT, GLYPH(U'┤', '+'));
	}
}

struct label format_round(double count)
{
	struct label label = format_count(count);
	char *point = strstr(label.text, ".0");

	if (point)
		memmove(point, point + 2, strlen(point + 2) + 1);
	return label;
}

void draw_gauge(struct pen pen, double share, unsigned ink)
{
	int filled = (int)ceil(fmin(fmax(share, 0), 1) * pen_room(&pen));

	pen_repeat(&pen, filled, ink, GLYPH(U'━', '='));
	pen_repeat(&pen, pen_room(&pen), INK_FAINT, GLYPH_RULE);
}
