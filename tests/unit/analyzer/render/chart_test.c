#include <math.h>

#include "analyzer/render/chart.h"
#include "tests/unit/analyzer/capture.h"

static void a_chart_has_an_axis_and_shows_what_is_unknown(void)
{
	const double values[] = { 2, 1.5, NAN, 0.5 };
	const struct series series[] = { { "run", values, 4, 2, .style = STYLE_PLAIN },
					 { "a", values, 4, 0, .style = STYLE_PLAIN } };
	AUTO(capture) struct capture out = { 0 };

	chart_print(capture_terminal(&out, 27), &(struct chart){ series, 2, 0, 4000000000, 0 });
	ASSERT_TEXT(capture_text(&out), "     0s        2s      4s\n"
					"run  █████▄▄▄▄▄           2\n"
					"     ██████████?????▄▄▄▄▄\n"
					"a    ██████████?????▒▒▒▒▒\n");
}

static void captions_start_where_their_phases_do_and_are_cut_to_fit(void)
{
	const struct caption captions[] = { { 0, 0, "cc" },
					    { 0.25, 1, "ld -o application" },
					    { 0.9, 2, "x" } };
	const struct series series = { "phase", NULL, 3, .captions = captions };
	AUTO(capture) struct capture out = { 0 };
	AUTO(buffer) struct buffer times = { 0 };

	chart_print(capture_terminal(&out, 29), &(struct chart){ &series, 1, 0, 4000000000, 1 });
	ASSERT_TEXT(capture_text(&out), "       0s        2s      4s\n"
					"phase  ▏cc  ▏1 ld -o app…▏2\n");
	chart_add_times(&times, 61000000000, 83200000000);
	ASSERT_TEXT(buffer_text(&times), "61s-83s");
}

static void small_things_stay_visible_in_ascii(void)
{
	AUTO(buffer) struct buffer out = { 0 };
	const struct terminal ascii = { 0 };

	chart_add_bar(&out, &ascii, 0.5, 4);
	chart_add_bar(&out, &ascii, 1e-9, 4);
	chart_add_span(&out, &ascii, 0.25, 0.75, 4);
	chart_add_span(&out, &ascii, 1, 1, 4);
	ASSERT_TEXT(buffer_text(&out), "##  |   .##....|");
}

static void a_column_has_the_mean_of_what_is_known_under_it(void)
{
	const double shares[] = { 1, 1, 1, 1, 0.5, 0, 1, 1, NAN, 1, NAN, NAN, 0, 0, 0 };
	AUTO(buffer) struct buffer out = { 0 };

	chart_add_strip(&out, &(struct terminal){ .utf8 = true }, shares, LENGTH_OF(shares), 5);
	ASSERT_TEXT(buffer_text(&out), "█▒█? ");
}

static void a_bar_is_exact_to_an_eighth_and_stays_in_its_width(void)
{
	const struct terminal utf8 = { .utf8 = true };
	AUTO(buffer) struct buffer out = { 0 };

	chart_add_bar(&out, &utf8, 11.0 / 16, 2);
	chart_add_bar(&out, &utf8, 7, 2);
	chart_add_bar(&out, &utf8, -1, 2);
	chart_add_bar(&out, &utf8, NAN, 2);
	ASSERT_TEXT(buffer_text(&out), "█▍██  ? ");
}

static void an_axis_has_its_ends_and_round_times_between(void)
{
	AUTO(buffer) struct buffer out = { 0 };

	chart_add_axis(&out, 10000000, 40000000, 30);
	ASSERT_TEXT(buffer_text(&out), "10ms      20ms      30ms  40ms");
	buffer_truncate(&out, 0);
	chart_add_axis(&out, 5000, 5000, 6);
	ASSERT_TEXT(buffer_text(&out), "5us   ");
}

SUITE("chart", TEST(a_chart_has_an_axis_and_shows_what_is_unknown),
      TEST(captions_start_where_their_phases_do_and_are_cut_to_fit),
      TEST(small_things_stay_visible_in_ascii),
      TEST(a_column_has_the_mean_of_what_is_known_under_it),
      TEST(a_bar_is_exact_to_an_eighth_and_stays_in_its_width),
      TEST(an_axis_has_its_ends_and_round_times_between));
