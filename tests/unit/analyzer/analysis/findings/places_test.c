#include "tests/unit/analyzer/stories.h"

static void expect(const char *script, const char *place)
{
	AUTO(store) struct store *store = simulated_load(script);

	ASSERT_ROWS(store, "SELECT kind, function, line, object FROM finding WHERE rank = 1",
		    place);
}

/* The main thread itself spends four times as long in solve, but with every CPU at work. */
static void a_serial_finding_names_what_ran_alone_and_not_the_hottest(void)
{
	expect("cpus 4\napp: repeat 3; thread w; end; repeat 600; stack merge@a.c:9; work 1ms; "
	       "barrier b 4; stack solve@a.c:5; work 4ms; barrier b 4; end; join\n"
	       "w: repeat 600; barrier b 4; stack solve@a.c:5; work 4ms; barrier b 4; end\n",
	       "serial|merge|9|-");
}

static void the_function_is_the_user_s_and_the_line_its_heaviest(void)
{
	expect("cpus 4\napp: stack main > copy@a.c:3 > libc.so.6!memcpy; work 300ms; "
	       "stack main > copy@a.c:4; work 100ms; stack main > other; work 200ms\n",
	       "serial|copy|3|-");
}

static void no_function_is_named_where_none_stands_out(void)
{
	expect("cpus 4\napp: stack a; work 100ms; stack b; work 100ms; stack c; work 100ms; stack "
	       "d; "
	       "work 100ms; stack e; work 100ms; stack f; work 100ms\n",
	       "serial|-|-|-");
}

/* Six threads wait far longer for stats_lock, but they are done long before the two are. */
static void of_two_locks_the_one_on_the_path_is_named(void)
{
	expect("cpus 16\napp: repeat 3; thread index; end; repeat 8; thread count; end; join\n"
	       "[index] w: repeat 500; stack insert@c.c:88; lock cache_lock; work 1ms; "
	       "unlock cache_lock; work 100us; end\n"
	       "[count] w: repeat 100; stack tally@s.c:4; lock stats_lock; work 1ms; "
	       "unlock stats_lock; end\n",
	       "lock_contention|insert|88|cache_lock");
}

static void only_the_threads_at_that_lock_are_counted(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 16\napp: repeat 3; thread index; end; repeat 8; thread count; end; join\n"
		"[index] w: repeat 500; stack insert; lock a; work 1ms; unlock a; work 100us; end\n"
		"[count] w: repeat 100; stack tally; lock b; work 1ms; unlock b; end\n");

	ASSERT_ROWS(store, "SELECT substr(text, 1, 30) FROM finding",
		    "3 \"w\" threads took turns at a ");
}

/* 20,000 reads of 50 us outweigh the one sync, though far fewer of them have a sample. */
static void waits_count_by_their_time_and_not_by_their_samples(void)
{
	expect("cpus 1\napp: stack load@a.c:1; on file read /data/in; repeat 20000; disk 50us; "
	       "work 5us; end; stack save@a.c:2; on file sync /data/out; disk 400ms\n",
	       "io_bound|load|1|/data/in");
	expect("cpus 1\napp: stack load@a.c:1; on file read /data/in; repeat 4000; disk 50us; "
	       "work 5us; end; stack save@a.c:2; on file sync /data/out; disk 400ms\n",
	       "io_bound|save|2|/data/out");
}

static void the_sentences_name_the_lock_its_holder_and_the_file(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 8\napp: repeat 8; thread w; end; join; stack commit_record@src/db.c:40; "
		"on file sync /db/orders.wal; repeat 100; disk 4ms; end\n"
		"w: repeat 1000; stack parse; work 600us; stack insert@src/c.c:88; lock "
		"cache_lock; "
		"stack insert > rehash@h.c:7; work 200us; unlock cache_lock; end\n");

	ASSERT_ROWS(
		store,
		"SELECT text GLOB '8 \"w\" threads took turns at cache_lock *in insert (c.c:88). "
		"The holder * in rehash (h.c:7)', "
		"text GLOB '*waited for fdatasync of orders.wal in commit_record (db.c:40) for*' "
		"FROM finding ORDER BY rank",
		"1|0 0|1");
}

/* The path runs apply while the quick threads take turns, but only append is under the lock. */
static void work_outside_the_lock_is_not_the_holder_s(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 8\napp: repeat 3; thread slow; thread quick; end; join\n"
		"[slow] w: repeat 10; stack apply@j.c:9; work 100ms; stack append@j.c:5; repeat "
		"20; lock; work 1ms; unlock; work 10us; end; barrier b 6; end\n"
		"[quick] w: repeat 10; stack append@j.c:5; repeat 30; lock; work 1ms; unlock; work "
		"10us; end; barrier b 6; end\n");

	ASSERT_ROWS(store,
		    "SELECT text GLOB '*The holder spent 100% of its time in append (j.c:5)' FROM "
		    "finding WHERE rank = 1",
		    "1");
}

static void a_service_names_what_obstructs_it_and_not_where_it_idles(void)
{
	expect("cpus 4\nattach 2s\nrequests in 10ms\nserver: forever; stack next_request; receive "
	       "in; "
	       "stack serve; work 1ms; stack journal@j.c:8; on file sync /db/wal; disk 3ms; end\n",
	       "io_bound|journal|8|/db/wal");
	expect("cpus 4\nattach 2s\nrequests in 1ms\nserver: forever; stack next_request; receive "
	       "in; "
	       "stack render@r.c:2; work 2ms; end\n",
	       "saturated|render|2|-");
}

SUITE("places", TEST(a_serial_finding_names_what_ran_alone_and_not_the_hottest),
      TEST(the_function_is_the_user_s_and_the_line_its_heaviest),
      TEST(no_function_is_named_where_none_stands_out),
      TEST(of_two_locks_the_one_on_the_path_is_named),
      TEST(only_the_threads_at_that_lock_are_counted),
      TEST(waits_count_by_their_time_and_not_by_their_samples),
      TEST(the_sentences_name_the_lock_its_holder_and_the_file),
      TEST(work_outside_the_lock_is_not_the_holder_s),
      TEST(a_service_names_what_obstructs_it_and_not_where_it_idles));
