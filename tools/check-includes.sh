#!/bin/sh
# check-includes.sh FILE...: holds the C files to the layers in docs/architecture.md.
set -eu
awk '
BEGIN {
	# What a folder may include besides itself and common/. cli/ and tests/ may include all.
	base = "analyzer/ingest/ analyzer/model/ analyzer/store/ analyzer/analysis/ analyzer/render/"
	may["common/"] = ""
	may["collector/"] = ""
	may["analyzer/ingest/"] = ""
	may["analyzer/model/"] = "analyzer/ingest/event.h"
	may["analyzer/store/"] = "analyzer/ingest/ analyzer/model/"
	may["analyzer/analysis/"] = "analyzer/ingest/event.h analyzer/model/ analyzer/store/"
	may["analyzer/render/"] = ""
	may["analyzer/report/"] = base
	may["analyzer/export/"] = may["analyzer/html/"] = may["analyzer/live/"] = base " analyzer/report/"

	# The one folder that may use each library.
	owner["zstd|(lib|g)elf\\.h"] = "common/"
	owner["tracefs"] = "collector/"
	owner["event-parse\\.h"] = "analyzer/ingest/"
	owner["sqlite3"] = "analyzer/store/"
	owner["curses|term\\.h"] = "analyzer/live/"
	owner["histedit|editline"] = "cli/"
}

function within(path, prefixes,    list, i) {
	split(prefixes, list, " ")
	for (i in list)
		if (index(path, list[i]) == 1)
			return 1
	return 0
}

function complain(text) {
	printf "%s:%d: %s\n", FILENAME, FNR, text >"/dev/stderr"
	failed = 1
}

/^#[ \t]*include/ && FILENAME !~ /^tests\// {
	split($0, parts, /["<>]/)
	header = parts[2]
	if ($0 ~ /include[ \t]*</) {
		for (library in owner)
			if (header ~ library && !within(FILENAME, owner[library]))
				complain("only " owner[library] " may include <" header ">")
	} else if (!within(header, "common/ collector/ analyzer/ cli/ registry/")) {
		complain("\"" header "\" is not a path from the root to a part of the program")
	} else {
		for (folder in may)
			if (within(FILENAME, folder) &&
			    !within(header, folder " common/ registry/ " may[folder]))
				complain(folder " may not include \"" header "\"")
	}
}

END { exit failed }
' "$@" /dev/null
