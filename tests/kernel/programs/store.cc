// Runs in a method, and waits for a mutex in a namespace.
#include <chrono>
#include <ctime>
#include <mutex>
#include <thread>

namespace shop
{
std::mutex stock_lock;

template <typename T> struct Store {
	__attribute__((noinline)) void count()
	{
		while (std::clock() < CLOCKS_PER_SEC / 5)
			for (volatile T i = 0; i < 100000;)
				i = i + 1;
	}

	__attribute__((noinline)) void take()
	{
		std::lock_guard<std::mutex> guard(stock_lock);
	}
};
}

int main()
{
	shop::Store<long> store;

	shop::stock_lock.lock();

	std::thread other([&] { store.take(); });

	store.count();
	std::this_thread::sleep_for(std::chrono::milliseconds(200));
	shop::stock_lock.unlock();
	other.join();
}
