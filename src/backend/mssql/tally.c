#include "backend/mssql/tally.h"

enum tally_change tally_add(struct tally *next, const struct tally *last, const char *key,
			    const struct row *row, const char *const *columns, size_t n_columns,
			    double *increases)
{
	const double *before = map_find(&last->values, NULL, key);
	double *values = arena_alloc(&next->arena, n_columns, sizeof(*values));
	enum tally_change change = before ? TALLY_ROSE : TALLY_NEW;

	map_enter(&next->values, &next->arena, NULL, key)->item = values;
	for (size_t i = 0; i < n_columns; i++) {
		values[i] = columns[i] ? cell_number(row, columns[i]) : UNKNOWN;
		increases[i] = values[i] - (before ? before[i] : 0);
		if (increases[i] < 0)
			change = TALLY_FELL;
	}
	return change;
}

bool tally_lost_keys(const struct tally *next, const struct tally *last)
{
	for (size_t i = 0; i < last->values.count; i++)
		if (!map_find(&next->values, NULL, last->values.entries[i].name))
			return true;
	return false;
}

void tally_replace(struct tally *last, struct tally *next)
{
	tally_free(last);
	*last = *next;
	*next = (struct tally){ 0 };
}

void tally_free(struct tally *tally)
{
	arena_free(&tally->arena);
	*tally = (struct tally){ 0 };
}
