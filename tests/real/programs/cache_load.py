"""cache_load.py PORT: four seconds of sets and gets for memcached. Prints the worst latency in milliseconds."""
import itertools
import socket
import sys
import time

streams = [socket.create_connection(("127.0.0.1", int(sys.argv[1])), timeout=5).makefile("rwb") for _ in range(8)]
end = time.monotonic() + 4
worst = 0
for n, stream in enumerate(itertools.cycle(streams)):
    start = time.monotonic()
    if start > end:
        break
    stream.write(b"get key%d\r\n" % (n % 500) if n % 7 else b"set key%d 0 0 5\r\nvalue\r\n" % (n % 500))
    stream.flush()
    while stream.readline() not in (b"END\r\n", b"STORED\r\n", b""):
        pass
    worst = max(worst, time.monotonic() - start)
    time.sleep(0.0002)
print(worst * 1000)
