#!/bin/sh
# The outer machine's program of the name that this is installed under, with its own libraries.
# Debian 11's trace-cmd cannot read version 7 files, and its perf runs only on its own kernel.
libraries=/host/usr/lib/$(cc -print-multiarch)
exec "$libraries"/ld-linux*.so.? --library-path "$libraries" "/host/usr/bin/${0##*/}" "$@"
