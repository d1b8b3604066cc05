#!/bin/sh
# Sums gcovr's CSV, read from stdin, into a table with a row for each folder.
set -eu

tail -n +2 | awk -F, '{ folder = $1; sub("[^/]*$", "", folder); print folder, $2, $3 }' |
	LC_ALL=C sort | awk '
	function row(name, lines, covered) {
		printf "%-30s %7d %8d %6.1f%%\n", name, lines, covered, 100 * covered / lines
	}
	BEGIN { printf "%-30s %7s %8s %7s\n", "FOLDER", "LINES", "COVERED", "SHARE" }
	$2 == 0 { next }
	$1 != folder && lines { row(folder, lines, covered); lines = covered = 0 }
	{ folder = $1; lines += $2; covered += $3; all_lines += $2; all_covered += $3 }
	END {
		if (!all_lines) {
			print "no lines were counted" >"/dev/stderr"
			exit 1
		}
		row(folder, lines, covered)
		row("all", all_lines, all_covered)
	}'
