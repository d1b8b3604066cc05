#!/bin/sh
# percept sql --schema | schema-doc.sh > docs/schema.md
set -eu
cat <<'END'
# The schema

`make docs` writes this from `schema/`. [queries.md](queries.md) has examples.

`ts` is nanoseconds on the recording's clock, and `dur` and `*_ns` are nanoseconds. A `utid` or `upid`
is never reused, even across recordings in one database. What is not known is NULL, and time that is
not known counts in `unknown_ns` and in no other total. Names that start with `_` are private.
END
awk '
/^-- / { about = about (about ? " " : "") substr($0, 4) }
/^CREATE (TABLE|VIEW) / {
	printf "\n## %s\n\n%s\n\n| Column | Meaning |\n|---|---|\n", $3, about
	about = ""
}
/^\t[a-z0-9_]+.* -- / { sub(/,$/, "", $1); printf "| `%s` | %s |\n", $1, substr($0, index($0, " -- ") + 4) }
'
