#include "analyzer/derive/totals.h"

void totals_add(struct totals *sum, const struct totals *part)
{
	for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
		sum->time[activity] += part->time[activity];
	sum->voluntary += part->voluntary;
	sum->involuntary += part->involuntary;
	sum->migrations += part->migrations;
	sum->threads += part->threads;
	histogram_merge(&sum->delays, &part->delays);
}

void totals_cleanup(struct totals *totals)
{
	histogram_cleanup(&totals->delays);
	*totals = (struct totals){ 0 };
}
