// shop path|locks|sync [FUNCTION]: as shop.c, with the standard library's threads and locks.
#include "work.h"

#include <cstdio>
#include <future>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

namespace shop {

struct Report {
	NOINLINE void checksum() const { WORK(500); }
	NOINLINE void load(const std::string &) { WORK(290); }
	NOINLINE void arrange() { WORK(310); }
	template <typename Row> NOINLINE void render(const std::vector<Row> &) { WORK(400); }
};

void off_path()
{
	Report report;
	auto sum = std::async(std::launch::async, [&] { report.checksum(); });

	report.load("orders");
	report.arrange();
	report.render(std::vector<std::string>(3));
}

std::mutex table_lock, log_lock;

NOINLINE void parse() { WORK(1); }
NOINLINE void rebalance() { WORK(4); }

NOINLINE void update_table()
{
	std::lock_guard<std::mutex> held(table_lock);
	rebalance();
}

NOINLINE void append_log()
{
	std::unique_lock<std::mutex> held(log_lock);
	std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

void two_locks()
{
	std::vector<std::jthread> threads;

	for (int clerk = 0; clerk < 3; clerk++)
		threads.emplace_back([] {
			for (int i = 0; i < 80; i++) {
				parse();
				update_table();
			}
		});
	for (int logger = 0; logger < 6; logger++)
		threads.emplace_back([] {
			for (int i = 0; i < 33; i++) {
				append_log();
				std::this_thread::sleep_for(std::chrono::microseconds(100));
			}
		});
}

struct Journal {
	FILE *file;

	NOINLINE void commit_record(const std::string &record)
	{
		if (fputs(record.c_str(), file) < 0 || fflush(file) < 0 || fsync(fileno(file)) < 0)
			exit(1);
	}
};

void synced()
{
	Journal orders{ fopen("orders.wal", "w") };
	FILE *audit = fopen("audit.log", "w");

	for (int i = 0; i < 6000 && fputs("seen\n", audit) >= 0; i++)
		if (i % 2 || !is_halved("commit_record"))
			orders.commit_record("order\n");
}

} // namespace shop

int main(int argc, char **argv)
{
	std::string kind = argc > 1 ? argv[1] : "";

	halved = argc > 2 ? argv[2] : "";
	if (kind == "path")
		shop::off_path();
	else if (kind == "locks")
		shop::two_locks();
	else
		shop::synced();
}
