/*
 * libpercept: a program records its own interesting part, and names moments in it. See percept(3).
 * Each function returns 0 or a negative errno, and may be called from any thread.
 */
#ifndef PERCEPT_H
#define PERCEPT_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Records this process and its descendants to `file`, and returns once recording is live.
 * `options` are those of "percept start", as a shell would read them, or NULL.
 */
int percept_start(const char *file, const char *options);
/* Returns once the file is finished. */
int percept_stop(void);

/* These do nothing when nothing records. They also work under "percept run". */
int percept_mark(const char *text);
/* Spans nest, and each ends in the thread that began it. */
int percept_span_begin(const char *name);
int percept_span_end(void);

#ifdef __cplusplus
}
#endif

#endif
