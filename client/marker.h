/* Where marks go: to this process's own recording, or else to that of `percept run`. */
#pragma once

/* Sends marks to that trace marker, and closes `fd`. */
int percept_marker_attach(int fd);
void percept_marker_detach(void);

/* Yields percept's answer on that socket. *marker is the descriptor that came with it, or -1. */
int percept_receive(int socket, int *marker);
