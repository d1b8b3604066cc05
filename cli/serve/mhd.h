/* libmicrohttpd. It is loaded on demand, so that no other command pays for loading it. */
#pragma once

#include <microhttpd.h>

#include "common/base/error.h"

struct mhd {
	__typeof__(MHD_start_daemon) *start_daemon;
	__typeof__(MHD_lookup_connection_value) *lookup_connection_value;
	__typeof__(MHD_get_connection_info) *get_connection_info;
	__typeof__(MHD_create_response_from_buffer) *create_response_from_buffer;
	__typeof__(MHD_create_response_from_callback) *create_response_from_callback;
	__typeof__(MHD_add_response_header) *add_response_header;
	__typeof__(MHD_queue_response) *queue_response;
	__typeof__(MHD_destroy_response) *destroy_response;
};

int mhd_load(struct mhd *mhd, struct error *err);
