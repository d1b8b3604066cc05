/* Four threads count words' hashes in one table. The README shows what percept makes of it. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#define THREADS 4
#define BATCHES 1000
#define WORDS 100000

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t table[1024];

static uint64_t hash(uint64_t word)
{
	for (int round = 0; round < 4; round++)
		word = (word ^ word >> 31) * 0x9e3779b97f4a7c15ULL;
	return word;
}

static void count_batch(uint64_t first)
{
	pthread_mutex_lock(&table_lock);
	for (uint64_t word = first; word < first + WORDS; word++)
		table[hash(word) >> 54]++;
	pthread_mutex_unlock(&table_lock);
}

static void *work(void *unused)
{
	for (uint64_t batch = 0; batch < BATCHES; batch++)
		count_batch(batch * WORDS);
	return unused;
}

int main(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("%llu\n", (unsigned long long)table[0]);
	return 0;
}
