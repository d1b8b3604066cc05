// A pool with functions of its own, and an operator new that throws once.
#include <cstdio>
#include <new>

struct pool {
	char bytes[4096];
	size_t used;
};

extern "C" __attribute__((noipa)) void *pool_get(pool *from, size_t size)
{
	return from->bytes + (from->used += size) - size;
}

extern "C" __attribute__((noipa)) void pool_put(pool *, void *)
{
}

__attribute__((noipa)) static void *make(size_t size)
{
	void *volatile block = operator new(size);

	return block;
}

int main(int argc, char **)
{
	static pool arena;

	pool_put(&arena, pool_get(&arena, 100));
	pool_get(&arena, 200);
	operator delete(make(300));
	try {
		make(argc > 1 ? size_t(1) << 62 : 400);
	} catch (std::bad_alloc &) {
		puts("caught");
	}
	make(500);
}
