/* libmicrohttpd. It is loaded on demand, so that no other command pays for it and its TLS library.
 */
#pragma once

#include <microhttpd.h>

#include "common/base/error.h"

#define MHD_CALLS(EACH)                                                                    \
	EACH(start_daemon)                                                                 \
	EACH(lookup_connection_value)                                                      \
	EACH(get_connection_info)                                                          \
	EACH(create_response_from_buffer)                                                  \
	EACH(create_response_from_callback) EACH(add_response_header) EACH(queue_response) \
		EACH(destroy_response)

struct mhd {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define MHD_MEMBER(name) __typeof__(MHD_##name) *name;
	MHD_CALLS(MHD_MEMBER)
};

int mhd_load(struct mhd *mhd, struct error *err);
