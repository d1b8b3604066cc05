/*
 * Threads that read the connector's exec sockets, one for each socket.
 *
 * Each CPU's exec events are normally read on another CPU, so that reading them never preempts the
 * new program. But a short program may then exit before its arguments are read, above all when a
 * hypervisor is slow to run the listener. After such a miss, each listener moves for a while to the
 * CPU whose execs it reads. There it always runs before the new program, which has to wait.
 */
#pragma once

#include "collector/tasks/connector.h"
#include "common/base/cleanup.h"
#include "common/base/error.h"

struct exec_listeners;

/*
 * Reads all that is waiting on the socket. It is called on any of the threads. False if a process
 * exited before its exec was handled.
 */
typedef bool exec_handler(void *context, int socket);

int exec_listeners_start(const struct connector *connector, exec_handler *handler, void *context,
			 struct exec_listeners **out, struct error *err);
void exec_listeners_free(struct exec_listeners *listeners);
DEFINE_AUTO(exec_listeners)

/* Call it now and then: see thread_rescue(). */
void exec_listeners_rescue_threads(struct exec_listeners *listeners);
