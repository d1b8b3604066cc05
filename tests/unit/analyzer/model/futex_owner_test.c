#include "analyzer/model/futex_owner.h"

#include "common/base/mem.h"
#include "tests/unit/suite.h"

static void expect(const char *owner, const char *futex, const char *inner, const char *outer)
{
	const struct event_frame frames[] = { { .function = slice_of("futex_wait") },
					      { .function = slice_of(inner) },
					      { .function = slice_of(outer) } };
	const struct event_sample sample = { .frames = frames,
					     .count = LENGTH_OF(frames),
					     .object = slice_of(futex) };
	AUTO(buffer) struct buffer name = { 0 };

	futex_owner_add_name(&name, sample.object, futex_owner_layout(&sample));
	ASSERT_TEXT(buffer_text(&name), owner);
}

static void the_words_of_one_lock_have_one_name(void)
{
	expect("routes", "routes+0x8", "pthread_rwlock_rdlock", "look_up");
	expect("routes", "routes+0xc", "__pthread_rwlock_wrlock_full64", "rebuild");
	expect("shards+0x40", "shards+0x44", "pthread_rwlock_wrlock", "rebuild");
	expect("0x7f0028", "0x7f002c", "pthread_cond_wait", "take");
	expect("INDEX", "INDEX+0x4", "std::sys::unix::locks::futex_rwlock::RwLock::write_contended",
	       "insert");
	expect("0x7f0010", "0x7f0014", "std::sys::sync::rwlock::futex::RwLock::write_contended",
	       "insert");
}

static void other_futexes_keep_their_names(void)
{
	expect("table+0x2c", "table+0x2c", "pthread_mutex_lock", "insert");
	expect("face", "face", "pthread_cond_wait", "take");
	expect("operator+", "operator+", "pthread_cond_wait", "take");
}

static void a_thread_s_own_futex_tells_no_lock(void)
{
	expect("", "0x7f0578", "pthread_cond_wait", "os::PlatformEvent::park()");
	expect("", "0x7f0578", "pthread_cond_wait", "Parker::park(bool, long)");
	expect("", "0x7f0990", "__pthread_clockjoin_ex", "main");
}

SUITE("futex_owner", TEST(the_words_of_one_lock_have_one_name),
      TEST(other_futexes_keep_their_names), TEST(a_thread_s_own_futex_tells_no_lock));
