#include "analyzer/model/cgroup_name.h"

#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

#define ID "3f4e5d6c7b8a9f0e1d2c3b4a5f6e7d8c9b0a1f2e3d4c5b6a7f8e9d0c1b2a3f4e"
#define POD                                         \
	"/kubepods.slice/kubepods-burstable.slice/" \
	"kubepods-burstable-pod1a2b3c4d_0000_4000_8000_0123456789ab.slice"

static void each_runtimes_path_has_a_short_name(void)
{
	static const char *const cases[][2] = {
		{ "/", "/" },
		{ "/batch/night", "/batch/night" },
		{ "/docker/" ID, "docker 3f4e5d6c7b8a" },
		{ "/docker/buildx", "/docker/buildx" },
		{ "/system.slice/docker-" ID ".scope", "docker 3f4e5d6c7b8a" },
		{ "/system.slice/docker-" ID ".scope/init.scope",
		  "docker 3f4e5d6c7b8a/init.scope" },
		{ "/system.slice/docker-3f4e.scope", "docker-3f4e.scope" },
		{ "/machine.slice/libpod-" ID ".scope/container", "podman 3f4e5d6c7b8a/container" },
		{ "/libpod_parent/libpod-" ID, "podman 3f4e5d6c7b8a" },
		{ "/machine.slice/libpod-conmon-" ID ".scope", "podman conmon 3f4e5d6c7b8a" },
		{ POD, "pod 1a2b3c4d" },
		{ POD "/cri-containerd-" ID ".scope", "pod 1a2b3c4d/3f4e5d6c7b8a" },
		{ POD "/crio-conmon-" ID ".scope", "pod 1a2b3c4d/conmon 3f4e5d6c7b8a" },
		{ "/kubepods/burstable/pod1a2b3c4d-0000-4000-8000-0123456789ab/" ID,
		  "pod 1a2b3c4d/3f4e5d6c7b8a" },
		{ "/kubepods/pod", "/kubepods/pod" },
		{ "/lxc.payload.web/system.slice/a.service", "lxc web/system.slice/a.service" },
		{ "/system.slice/nginx.service/workers", "nginx.service/workers" },
		{ "/user.slice/user-1000.slice/session-3.scope", "session-3.scope" },
		{ "/machine.slice/machine-qemu\\x2d1\\x2dweb.scope", "machine-qemu-1-web.scope" },
		{ "/a\\x00\\x2.service", "a\\x00\\x2.service" },
	};

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		AUTO(buffer) struct buffer name = { 0 };

		cgroup_name_add(&name, cases[i][0]);
		ASSERT_TEXT(buffer_text(&name), cases[i][1]);
	}
}

SUITE("cgroup_name", TEST(each_runtimes_path_has_a_short_name));
