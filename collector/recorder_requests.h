/* What the recorder does for each request on its control socket (collector/control/control.h). */
#pragma once

#include "collector/recorder_state.h"

/*
 * Accepts one client, carries out its request, and replies. A client that asks for a stop is kept
 * in recorder->stop_client_fd, and recorder_finish() replies once the file is finished.
 */
void recorder_requests_serve(struct recorder *recorder);
/* The same once tracing has stopped, when only a snapshot can be had. */
void recorder_requests_serve_ended(struct recorder *recorder);
