/*
 * Threads that wait on the connector's exec sockets, one for each CPU. From another CPU a listener
 * delays nobody, but it races the new program to its exit, and loses when a hypervisor is slow to
 * run it. On the exec's own CPU it always runs first, and the program waits. So they keep away
 * until one loses a race, and then stay close for long enough to hold the losses under 1%.
 */
#pragma once

#include "collector/tasks/connector.h"
#include "common/base/cleanup.h"
#include "common/base/error.h"

struct exec_listeners;

/* Takes all that the socket has, on any of the threads. False if it came too late for an exec. */
typedef bool exec_handler(void *context, int socket);

int exec_listeners_start(const struct connector *connector, exec_handler *handler, void *context,
			 struct exec_listeners **out, struct error *err);
void exec_listeners_free(struct exec_listeners *listeners);
DEFINE_AUTO(exec_listeners)

/* Call it now and then: see thread_rescue(). */
void exec_listeners_rescue_threads(struct exec_listeners *listeners);
