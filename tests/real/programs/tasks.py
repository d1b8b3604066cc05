"""tasks.py WAY [ARGUMENT]: the same kind of work, shared out in Python's several ways."""
import asyncio
import multiprocessing
import os
import subprocess
import sys
import threading


def work(thousands):
    return sum(i * i for i in range(thousands * 1000))


def threads():
    started = [threading.Thread(target=work, args=(3500,)) for _ in range(4)]
    for thread in started:
        thread.start()
    for thread in started:
        thread.join()


def processes(chunk, *sizes):
    with multiprocessing.Pool(2) as pool:
        pool.map(work, [int(size) for size in sizes for _ in range(40)], int(chunk))


def children(copies):
    for _ in range(8):
        subprocess.run(["gzip", "-c"] + ["parts/aa"] * int(copies), stdout=subprocess.DEVNULL, timeout=60)


async def step(is_polled):
    task = asyncio.ensure_future(asyncio.to_thread(work, 200))
    while is_polled and not task.done():
        await asyncio.sleep(0.12)
    await task


async def steps(way):
    for _ in range(12):
        await step(way == "polled")


def coroutines(way):
    asyncio.run(steps(way))


def evict(folder):
    os.sync()
    for entry in os.scandir(folder):
        with open(entry) as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
