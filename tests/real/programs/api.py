"""api.py MILLISECONDS PORT_FILE: a paged API on loopback, in the background, that takes so long to answer.

It ends at /quit, or after 30 seconds.
"""
import http.server
import os
import random
import signal
import sys
import time

PAGE = random.Random(1).randbytes(50000).hex().encode()


class Pages(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        time.sleep(int(sys.argv[1]) / 1000)
        self.send_response(200)
        self.send_header("Content-Length", len(PAGE))
        self.end_headers()
        self.wfile.write(PAGE)
        if self.path == "/quit":
            os._exit(0)


server = http.server.HTTPServer(("127.0.0.1", 0), Pages)
with open(sys.argv[2], "w") as file:
    print(server.server_port, file=file)
if os.fork() == 0:
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    signal.alarm(30)
    server.serve_forever()
