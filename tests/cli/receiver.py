"""receiver.py ANSWER...: an OTLP/HTTP receiver on loopback, for a minute at most.

It prints its port, and then gives one request each answer in turn: a status, or "silence" until the
client hangs up. Request N goes to the files head-N and body-N. The file reply, if there is one, is
the body of each answer. With a server.pem it speaks TLS, to clients that client.crt vouches for.
"""
import http.server
import pathlib
import signal
import ssl
import sys

answers = list(enumerate(sys.argv[1:], 1))


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        number, answer = answers.pop(0)
        pathlib.Path(f"head-{number}").write_text(f"{self.requestline}\n{self.headers}")
        pathlib.Path(f"body-{number}").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
        if answer == "silence":
            self.rfile.read()
            return
        reply = pathlib.Path("reply")
        body = reply.read_bytes() if reply.exists() else b""
        self.send_response_only(int(answer))
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)


server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
if pathlib.Path("server.pem").exists():
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("server.pem")
    tls.load_verify_locations("client.crt")
    tls.verify_mode = ssl.CERT_REQUIRED
    server.socket = tls.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
signal.alarm(60)
while answers:
    server.handle_request()
