/* Housekeeping of file descriptors, for processes that outlive the one that started them. */
#pragma once

/* Closes all but the standard three and `kept`. */
void descriptors_close_others(int kept);
/* Points the standard three at /dev/null, so that nobody waits for us to close a pipe. */
void descriptors_silence(void);
/* Closes `fd`. A process that nobody waits for holds a copy until this one has ended. */
void descriptors_close_after_exit(int fd);
