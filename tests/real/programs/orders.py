"""A WSGI application that keeps its worker for 20 ms a request, as a slow call to another service would."""
import time


def fetch_order():
    time.sleep(0.02)
    return b"order\n"


def application(environment, respond):
    body = fetch_order()
    respond("200 OK", [("Content-Length", str(len(body)))])
    return [body]
