#!/bin/sh
# Prints a C file that holds the named files, for common/base/embedded.h.
# SQL_EDIT is a sed script for the .sql files.
set -eu
echo '#include "common/base/embedded.h"'
n=0
for file in "$@"; do
	echo "static const unsigned char file${n}[] = {"
	case $file in
	*.sql) sed "${SQL_EDIT:-}" "$file" ;;
	*) cat "$file" ;;
	esac | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
	echo '0 };'
	n=$((n + 1))
done
echo 'const struct embedded_file embedded_files[] = {'
n=0
for file in "$@"; do
	echo "{ \"$file\", (const char *)file$n },"
	n=$((n + 1))
done
echo '{ 0, 0 } };'
