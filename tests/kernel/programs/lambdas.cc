// Two lambdas and a local class's method, all inlined, that burn 300, 100 and 100 ms.
#include <ctime>

static volatile long sink;

#define BURN(ms)                                                                 \
	for (clock_t end = clock() + (ms)*CLOCKS_PER_SEC / 1000; clock() < end;) \
		for (int i = 0; i < 200000; i++)                                 \
	sink = i

namespace
{
struct Table {
	__attribute__((always_inline)) void fill()
	{
		BURN(100);
	}
};
} // namespace

int main()
{
	auto first = []() __attribute__((always_inline))
	{
		BURN(300);
	};
	auto second = [](auto ms) __attribute__((always_inline))
	{
		BURN(ms);
	};

	first();
	second(100);
	Table().fill();
}
