#include "analyzer/live/page.h"
#include "tests/unit/analyzer/live/play.h"

/* At this width a chart has 10 columns. */
#define NARROW 26

static const char *print_build(struct capture *out, size_t width, struct page_options options)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(frame) struct frame frame = play_build(monitor);

	page_print(capture_terminal(out, width), monitor, &frame, &options);
	return capture_text(out);
}

/* Of 16 steps for 2 CPUs, 0.85 wanted fills 7, and 0.63 running fills 5. */
static void the_newest_second_is_at_the_right_above_a_bar_for_each_cpu(void)
{
	AUTO(capture) struct capture out = { 0 };

	ASSERT_TEXT(print_build(&out, NARROW, (struct page_options){ 6, "queued", "", false }),
		    "wanted               2\n"
		    "                   ▇\n"
		    "running              2\n"
		    "                   ▅\n"
		    "cpu 0    57% █████▊      \n"
		    "cpu 1    16% █▋          \n");
}

static void a_function_has_its_figures_and_a_row_for_each_power_of_two(void)
{
	AUTO(capture) struct capture out = { 0 };

	ASSERT_CONTAINS(print_build(&out, NARROW, (struct page_options){ 40, "queued", "", false }),
			"\001compile   1 calls   mean 73ns   max 73ns\n"
			"    64ns+          █\n");
}

static void threads_are_sorted_and_filtered(void)
{
	AUTO(capture) struct capture out = { 0 };
	const char *text = print_build(&out, 80, (struct page_options){ 40, "cpu:asc", "", false });

	ASSERT_CONTAINS(text, "\001TID  PID  THREAD    STATE     CPU  QUEUED  WORST  SWITCHES\n"
			      " 10   10  make all  Running  17ns     3ns    3ns         1\n"
			      " 11   11  cc a.c    X        46ns    19ns   10ns         3\n");
	text = print_build(&out, 80, (struct page_options){ 40, "cpu", "MAKE", false });
	ASSERT_CONTAINS(text, "make all");
	CU_ASSERT_PTR_NULL(strstr(text, "cc a.c"));
}

static void the_newest_exec_or_exit_comes_first(void)
{
	AUTO(capture) struct capture out = { 0 };

	ASSERT_CONTAINS(print_build(&out, 80, (struct page_options){ 40, "cpu", "", false }),
			"exit    11  cc a.c: exit 1 after 85ns\n"
			"0.000000s  exec    11  cc\n");
}

static void the_page_is_never_taller_than_the_screen(void)
{
	AUTO(capture) struct capture out = { 0 };

	for (size_t height = 0; height < 30; height++) {
		const char *text =
			print_build(&out, 80, (struct page_options){ height, "cpu", "", false });
		size_t lines = 0;

		for (; (text = strchr(text, '\n')); text++)
			lines++;
		CU_ASSERT(lines <= height && lines >= MIN(height, 5));
	}
}

/* app runs for 60 seconds, and then sleeps for 540. A column of the whole window is 60 seconds. */
static void the_whole_window_shows_what_has_scrolled_away(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(capture) struct capture out = { 0 };
	AUTO(frame) struct frame frame = { 0 };

	play(monitor, APP_STARTS);
	for (int64_t second = 0, end_ts = 1100; second < MONITOR_SECONDS; second++, end_ts += 100) {
		if (second)
			monitor_next_second(monitor, end_ts - 100);
		if (second < 60) {
			AUTO(mem)
			char *line = mem_printf(
				second < 59
					? "{'ts':%d,'tid':10,'type':'other'}"
					: "{'ts':%d,'type':'switch','prev_tid':10,'next_tid':0}",
				(int)end_ts);

			play(monitor, line);
		}
		monitor_close_second(monitor, end_ts);
	}
	frame = frame_of(monitor, 1000 + 100 * MONITOR_SECONDS);
	page_print(capture_terminal(&out, NARROW), monitor, &frame,
		   &(struct page_options){ 2, "cpu", "", true });
	ASSERT_TEXT(capture_text(&out), "wanted    █          1\n          █         \n");
	page_print(capture_terminal(&out, NARROW), monitor, &frame,
		   &(struct page_options){ 2, "cpu", "", false });
	ASSERT_TEXT(capture_text(&out), "wanted               1\n                    \n");
}

static void many_cpus_take_a_character_each(void)
{
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(capture) struct capture out = { 0 };

	play(monitor, APP_STARTS "{'cpu':1,'type':'switch','next_tid':0}\n"
				 "{'cpu':2,'type':'switch','next_tid':0}\n"
				 "{'cpu':3,'type':'switch','next_tid':0}\n"
				 "{'cpu':4,'type':'lost'}\n"
				 "{'ts':1100,'type':'other'}\n");
	monitor_close_second(monitor, 1100);

	AUTO(frame) struct frame frame = frame_of(monitor, 1100);

	page_print(capture_terminal(&out, NARROW), monitor, &frame,
		   &(struct page_options){ 5, "cpu", "", false });
	ASSERT_CONTAINS(capture_text(&out), "\ncpus      █   ?\n");
}

SUITE("page", TEST(the_newest_second_is_at_the_right_above_a_bar_for_each_cpu),
      TEST(a_function_has_its_figures_and_a_row_for_each_power_of_two),
      TEST(threads_are_sorted_and_filtered), TEST(the_newest_exec_or_exit_comes_first),
      TEST(the_page_is_never_taller_than_the_screen),
      TEST(the_whole_window_shows_what_has_scrolled_away), TEST(many_cpus_take_a_character_each));
