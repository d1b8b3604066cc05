/* The SQL and the page's sources, built into the program by tools/embed.sh. */
#pragma once

struct embedded_file {
	const char *path; /* from the project's root */
	const char *text;
};

/* Sorted by path, and ended by a NULL path. */
extern const struct embedded_file embedded_files[];

/* The text of a file that must exist, such as "schema/reports/threads.sql". */
const char *embedded_text(const char *path);
