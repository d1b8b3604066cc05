#include "collector/os/lock.h"
#include "tests/unit/suite.h"

static void a_lock_is_held_to_the_end_of_its_block(void)
{
	struct {
		pthread_mutex_t lock;
	} owner;

	lock_init(&owner.lock);
	{
		LOCKED(&owner);

		CU_ASSERT(pthread_mutex_trylock(&owner.lock) != 0);
	}
	ASSERT_INT(pthread_mutex_trylock(&owner.lock), 0);
	pthread_mutex_unlock(&owner.lock);
	pthread_mutex_destroy(&owner.lock);
}

SUITE("lock", TEST(a_lock_is_held_to_the_end_of_its_block));
