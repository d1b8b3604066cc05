#!/bin/sh
# The outer machine's trace-cmd, with its own libraries: Debian 11's cannot read version 7 files.
libraries=/host/usr/lib/$(cc -print-multiarch)
exec "$libraries"/ld-linux*.so.? --library-path "$libraries" /host/usr/bin/trace-cmd "$@"
