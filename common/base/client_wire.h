/*
 * What libpercept and percept say to each other. A program may be linked to one release's library
 * and run with another's percept, so none of this can change.
 *
 * An answer is one packet: an int32_t, which is 0 or a negative errno, and perhaps a descriptor of
 * the recording's trace marker. percept sends one
 *	- on the socket that $PERCEPT_SOCKET names, in reply to the request below;
 *	- on the socket of `start --control-fd`, when recording is live or has failed; and again
 *when the file is finished. The caller asks for the end by shutting its side.
 */
#pragma once

#define CLIENT_SOCKET_VARIABLE "PERCEPT_SOCKET"
#define CLIENT_MARKER_REQUEST "marker?" /* with its NUL */
