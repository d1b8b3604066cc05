/*
 * The name is that of the innermost container, pod or systemd unit in the path, and then the rest:
 *
 *	/system.slice/docker-3f4e….scope		docker 3f4e5d6c7b8a
 *	/kubepods/burstable/pod1a2b3c4d-…/3f4e…		pod 1a2b3c4d/3f4e5d6c7b8a
 *	/system.slice/nginx.service/workers		nginx.service/workers
 */
#include "analyzer/model/cgroup_name.h"

#include <stdlib.h>

#include "common/base/mem.h"

#define HEX "0123456789abcdef"
#define ID_DIGITS 64
/* As `docker ps` shows an id. */
#define SHORT_ID_DIGITS 12
/* The first group of a pod's uid. */
#define SHORT_UID_DIGITS 8
#define UID_CHARACTERS 32

/* Under systemd a container's folder is PREFIX, its id and ".scope"; otherwise the id may be bare.
 */
static const struct runtime {
	const char *prefix, *parent, *name;
} runtimes[] = {
	{ "docker-", NULL, "docker" },
	{ "", "docker", "docker" },
	{ "libpod-", NULL, "podman" },
	{ "libpod-conmon-", NULL, "podman conmon" },
	{ "crio-", NULL, "cri-o" },
	{ "crio-conmon-", NULL, "cri-o conmon" },
	{ "cri-containerd-", NULL, "containerd" },
	{ "nerdctl-", NULL, "containerd" },
	{ "", NULL, "container" },
};

struct naming {
	struct buffer name;
	const char *parent; /* the folder before this one */
	bool is_in_kubernetes, is_in_pod;
};

static bool ends_with(const char *text, const char *suffix)
{
	return strlen(text) >= strlen(suffix) &&
	       strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

static bool name_container(struct naming *naming, const char *folder)
{
	for (const struct runtime *runtime = runtimes; runtime < runtimes + LENGTH_OF(runtimes);
	     runtime++) {
		if (!slice_starts_with(slice_of(folder), runtime->prefix) ||
		    (runtime->parent && strcmp(runtime->parent, naming->parent) != 0))
			continue;

		const char *id = folder + strlen(runtime->prefix);

		if (strspn(id, HEX) != ID_DIGITS ||
		    (id[ID_DIGITS] && strcmp(id + ID_DIGITS, ".scope") != 0))
			continue;
		if (naming->is_in_pod) {
			buffer_add_text(&naming->name, strstr(folder, "conmon") ? "/conmon " : "/");
		} else {
			buffer_truncate(&naming->name, 0);
			buffer_printf(&naming->name, "%s ", runtime->name);
		}
		buffer_add(&naming->name, id, SHORT_ID_DIGITS);
		return true;
	}
	return false;
}

/* The folder is "podUID", or "kubepods-burstable-podUID.slice" with underscores in the uid. */
static bool name_pod(struct naming *naming, const char *folder)
{
	const char *pod = strncmp(folder, "pod", 3) == 0 ? folder : strstr(folder, "-pod");
	const char *uid = pod ? pod + strlen("pod") + (*pod == '-') : "";

	naming->is_in_kubernetes |= strstr(folder, "kubepods") != NULL;
	if (!naming->is_in_kubernetes || strspn(uid, HEX "-_") < UID_CHARACTERS)
		return false;
	buffer_truncate(&naming->name, 0);
	buffer_printf(&naming->name, "pod %.*s", SHORT_UID_DIGITS, uid);
	naming->is_in_pod = true;
	return true;
}

/* systemd writes a dash within a name as \x2d. */
static bool name_unit(struct naming *naming, const char *folder)
{
	if (naming->is_in_pod || !(ends_with(folder, ".service") || ends_with(folder, ".scope") ||
				   ends_with(folder, ".slice")))
		return false;
	buffer_truncate(&naming->name, 0);
	for (const char *at = folder; *at;) {
		bool is_escape = strncmp(at, "\\x", 2) == 0 && strspn(at + 2, HEX) >= 2;
		long byte = is_escape ? strtol((char[]){ at[2], at[3], '\0' }, NULL, 16) : 0;

		buffer_add_char(&naming->name, (char)(byte >= ' ' ? byte : *at));
		at += byte >= ' ' ? 4 : 1;
	}
	return true;
}

static bool name_lxc(struct naming *naming, const char *folder)
{
	static const char prefix[] = "lxc.payload.";

	if (!slice_starts_with(slice_of(folder), prefix))
		return false;
	buffer_truncate(&naming->name, 0);
	buffer_printf(&naming->name, "lxc %s", folder + strlen(prefix));
	return true;
}

void cgroup_name_add(struct buffer *out, const char *path)
{
	AUTO(mem) char *folders = mem_string(path);
	struct naming naming = { .parent = "" };
	/* A container's own systemd has units of the same names as the host's. */
	bool is_in_container = false;
	char *rest;

	for (const char *folder = strtok_r(folders, "/", &rest); folder;
	     naming.parent = folder, folder = strtok_r(NULL, "/", &rest)) {
		if (name_container(&naming, folder) || name_lxc(&naming, folder))
			is_in_container = true;
		else if (!name_pod(&naming, folder) &&
			 (is_in_container || !name_unit(&naming, folder)))
			buffer_printf(&naming.name, "/%s", folder);
	}
	buffer_add_text(out, naming.name.size ? naming.name.data : "/");
	buffer_cleanup(&naming.name);
}
