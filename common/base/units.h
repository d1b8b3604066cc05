/* Durations, sizes and counts, as people type and read them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_US 1000LL
#define NS_PER_MS 1000000LL
#define NS_PER_S 1000000000LL

/* Returned by value, so that `units_duration(ns).text` can be an argument of printf(). */
struct units_text {
	char text[32];
};

/* "1.5s", "200ms", "10us", "5ns", "2m", "1h"; a bare number is seconds. Never negative. */
bool units_parse_duration(const char *text, int64_t *ns);
/* "4096", "64K", "8M", "8MB", "1.5GiB": powers of 1024. */
bool units_parse_size(const char *text, int64_t *bytes);
/* "500", "10k", "2M": powers of 1000. */
bool units_parse_count(const char *text, int64_t *count);

/* "0", "812ns", "41.5us", "3.12ms", "10.66s", "2m05s", "3h20m". */
struct units_text units_duration(int64_t ns);
/* "512 B", "3.4 MB". */
struct units_text units_size(int64_t bytes);
/* "1,234,567". */
struct units_text units_count(int64_t count);
