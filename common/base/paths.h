/* Takes the folders out of paths, for an output that will be passed on. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/interner.h"

/* What follows the last slash. */
struct slice path_file_name(struct slice path);
/*
 * Appends text in which an absolute path may start a word, or follow a colon or a bracket, without
 * that path's folders: "JS:*f /home/me/a.js:3" becomes "JS:*f a.js:3". Go's "net/http.Get" stays.
 */
void path_add_without_folders(struct buffer *out, struct slice text);

/*
 * Appends a cgroup's path or name without the instances of systemd's units, which may hold a peer's
 * address or a user's name: "sshd@10.0.0.1:22.service" becomes "sshd@.service". Given `numbers`,
 * each instance becomes its number there, so that paths which differed still do.
 */
void path_add_without_instances(struct buffer *out, struct slice path, struct interner *numbers);
