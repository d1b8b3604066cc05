#!/bin/sh
# Holds the program to tools/layers.txt.
#   check-layers.sh includes FILE...        what each C file includes
#   check-layers.sh symbols BUILD OBJECT... what each object calls, though no include may show it
set -eu
table=$(dirname "$0")/layers.txt

# Both print lines of "USER USED WHAT".
includes() {
	awk -F '["<>]' '/^#[ \t]*include/ && FILENAME !~ /^tests\// {
		print FILENAME, ($0 ~ /include[ \t]*</ ? "<" $2 ">" : $2), "line " FNR
	}' "$@" /dev/null
}

symbols() {
	build=$1
	shift
	"${NM:-nm}" --print-file-name --portability --extern-only "$@" | awk -v skip="$build/" '
	{ file = substr($1, length(skip) + 1); sub(/\.o:$/, ".c", file) }
	$3 == "U" { users[++count] = file; names[count] = $2; next }
	{ definer[$2] = file }
	END {
		for (i = 1; i <= count; i++)
			if (names[i] in definer)
				print users[i], definer[names[i]], names[i]
	}'
}

case ${1:-} in
includes | symbols) uses=$("$@") ;;
*) echo "usage: $0 includes FILE... | symbols BUILD OBJECT..." >&2 && exit 2 ;;
esac

echo "$uses" | awk '
function folder_of(path,    folder, best) {
	for (folder in may)
		if (index(path, folder) == 1 && length(folder) > length(best))
			best = folder
	return best
}

function allows(folder, path,    list, i) {
	split(may[folder], list, " ")
	for (i in list)
		if (index(path, list[i]) == 1)
			return 1
	return folder_of(path) == folder
}

function complain(text) {
	printf "%s (%s): %s\n", $1, ($3 == "line" ? "line " $4 : $3), text >"/dev/stderr"
	failed = 1
}

NR == FNR {
	if (!NF || $1 ~ /^#/)
		next
	may[$1] = ""
	for (i = 2; i <= NF && $i != "owns"; i++)
		may[$1] = may[$1] " " ($i ~ /^\+/ ? substr($i, 2) " " may[substr($i, 2)] : $i)
	if ($i == "owns")
		owner[$(i + 1)] = $1
	next
}
!NF { next }
folder_of($1) == "" { complain("its folder is not in tools/layers.txt"); next }
$2 ~ /^</ {
	for (library in owner)
		if ($2 ~ library && index($1, owner[library]) != 1)
			complain("only " owner[library] " may include " $2)
	next
}
!allows(folder_of($1), $2) { complain(folder_of($1) " may not use " $2) }
END { exit failed }
' "$table" -
