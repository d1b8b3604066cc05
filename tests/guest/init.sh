#!/busybox/sh
# shellcheck shell=sh
# A guest's first process: runs /job, and leaves /out and the job's status as a tar on the disk.
# JOB_PORT, from the kernel's command line, names the serial port for the job's output.
/busybox/busybox --install -s /busybox
export PATH=/percept/build:/percept/build/tests/workloads:/percept/build/tests/tools:/usr/bin:/busybox
export HOME=/root LC_ALL=C.UTF-8 PERCEPT_GUEST=1 CI=true

mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts /dev/shm
mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /dev/shm
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t securityfs securityfs /sys/kernel/security
mount -t tracefs tracefs /sys/kernel/tracing
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
hostname guest
ip link set lo up

# name_disk NAMESPACE NAME. The kernel finds NVMe namespaces in the background, and 6.12 numbers
# their devices in whichever order they turn up.
name_disk() {
	until found=$(grep -lx "$1" /sys/block/nvme*/nsid 2>/dev/null); do
		sleep 0.1
	done
	ln -s "$(basename "${found%/nsid}")" "/dev/$2"
}
name_disk 1 results
name_disk 2 scratch

# The second serial port carries the job's output, apart from the kernel's.
exec 3<>"/dev/$JOB_PORT"
stty raw -echo <&3
cd /out || exit
{
	bash /job </dev/null 2>&1 3>&-
	echo $? >/out/.status
} | cat >&3
# Waits until the port has sent it all.
stty raw <&3
tar -cf /dev/results -C /out .
sync
poweroff -f
