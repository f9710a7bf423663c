/* Traces a queue for pages to the object where looks found the crowd. */
#include "analyze/heat.h"
#include "analyze/page_cause.h"
#include "analyze/rules.h"
#include "util/format.h"

/* A crowd explains the queue only if it is at least this part of it. */
#define MIN_EXPLAINED_SHARE 0.2
/* With less of the whole crowd than this, an object is one among others. */
#define LEADING_SHARE 0.4
#define RUNNER_UP_SHARE 0.25

static double uses(const struct subject *subject, enum touch_mode mode)
{
	double sessions = 0;

	for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
		sessions += subject->touches[cause][mode];
	return sessions;
}

/* Readers share a page. They pin it while they wait elsewhere, but no queue can form on it. */
static bool is_only_read(const struct inquiry *inquiry, const struct subject *subject)
{
	const struct subject *table = subjects_table_of(inquiry->subjects, subject);

	if (!table || subject->object->kind == OBJECT_SEQUENCE ||
	    uses(table, TOUCH_READ) + uses(table, TOUCH_LOCK_ROWS) == 0)
		return false;
	if (uses(table, TOUCH_WRITE) > 0 || table->per_s[USAGE_INSERTS] > 0 ||
	    table->per_s[USAGE_UPDATES] > 0 || table->per_s[USAGE_DELETES] > 0)
		return false;
	/* Locking a row writes to the table's page, but only reads the index. */
	return subject != table || uses(table, TOUCH_LOCK_ROWS) == 0;
}

/* The sessions on an object's pages that can be waiting for them. */
static double queued_on(const struct inquiry *inquiry, const struct subject *subject)
{
	double crowd = subject->heat.crowd;

	if (!inquiry->subjects->pins)
		return crowd;
	/* Maps of free and visible pages stay pinned for whole statements. */
	if (subject->allocation || is_only_read(inquiry, subject))
		return 0;

	/* Whoever waits for a row keeps its page pinned, and the index page that led there. */
	const struct subject *table = subjects_table_of(inquiry->subjects, subject);
	const double *locked = table ? table->touches[CAUSE_ROW_LOCK] : NULL;

	if (locked && (subject == table || !(subject->per_s[USAGE_INSERTS] > 0)))
		crowd -= MAX(locked[TOUCH_AWAITED],
			     MAX(locked[TOUCH_WRITE], locked[TOUCH_LOCK_ROWS]));
	return MAX(crowd, 0);
}

struct ranking {
	const struct subject *first, *second;
	double first_crowd, second_crowd, total;
};

static struct ranking rank_crowds(const struct inquiry *inquiry)
{
	struct ranking ranking = { 0 };

	for (size_t i = 0; i < inquiry->subjects->count; i++) {
		const struct subject *subject = inquiry->subjects->items[i];
		double crowd = queued_on(inquiry, subject);

		ranking.total += crowd;
		if (crowd > ranking.first_crowd) {
			ranking.second = ranking.first;
			ranking.second_crowd = ranking.first_crowd;
			ranking.first = subject;
			ranking.first_crowd = crowd;
		} else if (crowd > ranking.second_crowd) {
			ranking.second = subject;
			ranking.second_crowd = crowd;
		}
	}
	return ranking;
}

static const char *page_name(const struct inquiry *inquiry, const struct page *page)
{
	if (page->file)
		return arena_printf(inquiry->arena, "page %d:%lld", page->file,
				    (long long)page->block);
	return arena_printf(inquiry->arena, "block %lld", (long long)page->block);
}

static void say_motion(const struct inquiry *inquiry, struct finding *finding,
		       const struct subject *subject)
{
	const struct heat *heat = &subject->heat;
	struct sentences *evidence = &finding->verdict.evidence;
	enum motion motion = heat_motion(subject);

	if (subject->allocation || motion == MOTION_UNKNOWN)
		inquiry_say(inquiry, evidence, "The most crowded was %s.",
			    page_name(inquiry, &heat->latest));
	else if (motion == MOTION_FIXED)
		inquiry_say(inquiry, evidence, "The crowd stays on %s.",
			    page_name(inquiry, heat->to));
	else if (motion == MOTION_SCATTERED)
		inquiry_say(inquiry, evidence, "The crowd is somewhere else at each look.");
	else
		inquiry_say(inquiry, evidence, "The crowd keeps moving on, from %s to %s%s.",
			    page_name(inquiry, heat->from), page_name(inquiry, heat->to),
			    !heat->placed ? ""
			    : heat_is_on_new_pages(heat)
				    ? ", through newly added pages"
				    : ", through pages that were freed earlier");
}

static void say_position(const struct inquiry *inquiry, struct finding *finding,
			 const struct heat *heat)
{
	static const char *const places[POSITION_COUNT] = {
		[POSITION_FIRST] = "at the left edge of the index",
		[POSITION_INTERIOR] = "inside the index, at neither edge",
		[POSITION_LAST] = "at the right edge of the index",
		[POSITION_ONLY] = "on the only leaf of the index",
	};
	const char *place = heat_role(heat) == ROLE_BRANCH ? "above the leaves of the index"
							   : places[heat_position(heat)];

	if (place)
		inquiry_say(inquiry, &finding->verdict.evidence,
			    "Read from the pages themselves: the crowd is %s.", place);
}

void rule_say_key(const struct inquiry *inquiry, struct finding *finding,
		  const struct subject *index)
{
	struct key_verdict key = key_shape_of(index->object);
	struct buffer text = { 0 };

	if (key.reason)
		buffer_printf(&text, "%s %s%s. ", key.column ? key.column : "The key", key.reason,
			      index->object->key[0].descending ? ", and is indexed in reverse"
							       : "");
	if (is_known(index->per_s[USAGE_INSERTS]))
		buffer_printf(&text, "The index takes %s inserts/s. ",
			      format_count(index->per_s[USAGE_INSERTS]).text);
	if (text.length)
		inquiry_say(inquiry, &finding->verdict.evidence, "%.*s", (int)text.length - 1,
			    buffer_text(&text));
	buffer_free(&text);
}

static void say_crowd(const struct inquiry *inquiry, struct finding *finding,
		      const struct subject *subject, double share)
{
	const char *partitions = subject->busy_partitions > 1
					 ? arena_printf(inquiry->arena, ", over %d partitions",
							subject->busy_partitions)
					 : "";

	inquiry_say(inquiry, &finding->verdict.evidence,
		    "In %d of %d looks at the pages, %s%s %s %s%s: %s of the whole crowd.",
		    subject->heat.looks_seen, inquiry->subjects->looks,
		    format_sessions(subject->heat.sessions).text,
		    inquiry->subjects->pins ? " pins" : " waiters",
		    subject->allocation ? "were on allocation pages of" : "were on",
		    subject->allocation && subject->object->database ? subject->object->database
		    : subject->name				     ? subject->name
								     : "a database",
		    partitions, format_percent(share).text);
}

/* The look-alikes that the looks have cleared. */
static void rule_out_objects(const struct inquiry *inquiry, struct finding *finding,
			     const struct subject *culprit)
{
	int named = 0;

	for (size_t i = 0; i < inquiry->subjects->count && named < 3; i++) {
		const struct subject *other = inquiry->subjects->items[i];
		bool ordered = key_shape_of(other->object).shape == SHAPE_ASCENDING &&
			       other->per_s[USAGE_INSERTS] > 0;
		bool its_sequence = other->object->kind == OBJECT_SEQUENCE &&
				    other->touches[CAUSE_PAGE][TOUCH_WRITE] > 0;

		if (other == culprit || other->allocation || !(ordered || its_sequence) ||
		    other->heat.sessions * 4 > culprit->heat.sessions)
			continue;
		inquiry_say(inquiry, &finding->verdict.ruled_out, "Not the %s %s: %s on its pages.",
			    ordered ? "ascending index" : "sequence", other->name,
			    format_sessions(other->heat.sessions).text);
		named++;
	}
}

static void doubt_position(const struct inquiry *inquiry, struct finding *finding)
{
	const struct probe_state *probe = inquiry_unavailable(inquiry, PROBE_NAME_POSITION);

	if (probe && finding->subject->object->kind == OBJECT_BTREE)
		finding_doubt(inquiry, finding, "read the pages' place in the index. %s",
			      probe->fix ? probe->fix : probe->reason);
	else
		finding_doubt(inquiry, finding, "more looks at the pages that agree with these.");
}

static void explain(const struct inquiry *inquiry, struct finding *finding,
		    const struct subject *subject, double share)
{
	struct page_reading reading =
		page_read_heat(subject, inquiry_deed_on(inquiry, CAUSE_PAGE, subject));

	finding->verdict.sessions *= share;
	page_conclude(inquiry, finding, subject, reading.cause);
	say_crowd(inquiry, finding, subject, share);
	say_motion(inquiry, finding, subject);
	say_position(inquiry, finding, &subject->heat);
	if (subject->object->kind == OBJECT_BTREE && !subject->allocation)
		rule_say_key(inquiry, finding, subject);
	if (subject->object->referenced && subject->touches[CAUSE_PAGE][TOUCH_LOCK_ROWS] > 0)
		inquiry_say(
			inquiry, &finding->verdict.evidence,
			"A foreign key points to this table, and each check locks the parent row.");
	rule_out_objects(inquiry, finding, subject);
	if (subject->heat.looks_seen < 2 || subject->heat.looks_seen * 3 < inquiry->subjects->looks)
		finding_doubt(inquiry, finding, "more looks that find the crowd on this object.");
	else if (!reading.agreed && reading.cause != PAGES_SCATTERED)
		doubt_position(inquiry, finding);
}

static bool explains_queue(const struct inquiry *inquiry, const struct subject *subject,
			   double crowd)
{
	const struct queue *queue = &inquiry->queues[CAUSE_PAGE];

	return subject && (subject->name || subject->allocation) && crowd >= 1 &&
	       crowd >= ratio(queue->load, queue->elapsed_s) * MIN_EXPLAINED_SHARE;
}

void rule_pages(const struct inquiry *inquiry, struct finding *finding)
{
	struct ranking ranking = rank_crowds(inquiry);
	double share = ratio(ranking.first_crowd, ranking.total);

	if (!explains_queue(inquiry, ranking.first, ranking.first_crowd)) {
		rule_pages_unseen(inquiry, finding);
		return;
	}
	explain(inquiry, finding, ranking.first, share);
	if (share < LEADING_SHARE)
		finding_doubt(inquiry, finding, "watch longer, as other objects are crowded too.");
}

bool rule_pages_runner_up(const struct inquiry *inquiry, struct finding *finding)
{
	struct ranking ranking = rank_crowds(inquiry);
	double share = ratio(ranking.second_crowd, ranking.total);

	if (!explains_queue(inquiry, ranking.first, ranking.first_crowd) ||
	    !explains_queue(inquiry, ranking.second, ranking.second_crowd) ||
	    share < RUNNER_UP_SHARE || finding->weight * share < QUEUE_MIN_SESSIONS ||
	    (ranking.first->allocation && ranking.second->allocation))
		return false;
	/* Scaled as the leader is, which carries the weight of the whole queue. */
	finding->weight *= ranking.second_crowd / ranking.first_crowd * 0.99;
	explain(inquiry, finding, ranking.second, share);
	return finding->verdict.id != VERDICT_PAGE_CONTENTION;
}
