#!/bin/sh
# The outer machine's bats: Debian 11's is too old for the tests.
exec /host/usr/bin/bats "$@"
