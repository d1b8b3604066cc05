#!/bin/bash
# Unpacks Debian packages of any release and architecture into a folder. It needs no root, and keeps
# an apt state of its own, so this machine's apt and dpkg do not change.
#
#   debian.sh RELEASE ARCHITECTURE FOLDER kernel             the cloud kernel
#   debian.sh RELEASE ARCHITECTURE FOLDER tree PACKAGE...    those packages and all that they need
#
# The archive is DEBIAN_MIRROR, or else the one that this machine's apt uses.
set -euo pipefail
release=$1 arch=$2 folder=$3 what=$4
shift 4

fail() {
	echo "debian.sh: $*" >&2
	exit 1
}

configure_apt() {
	local mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
	# shellcheck disable=SC2016 # apt expands it
	mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
	[ -n "$mirror" ] || fail "apt has no lists from Debian: run apt-get update, or set DEBIAN_MIRROR"
	[ -f $keyring ] || fail "debian-archive-keyring is not installed"
	mkdir -p "$work"/{lists/partial,archives/partial}
	touch "$work/status"
	echo "deb [signed-by=$keyring] $mirror $release main" >"$work/sources.list"
	# The machine's settings stay, for its proxy; its hooks would act on its own cache.
	cat >"$work/apt.conf" <<-EOF
		#clear APT::Update;
		#clear APT::Architectures;
		APT { Architecture "$arch"; Architectures { "$arch"; }; Sandbox::User "$(id -un)"; };
		Acquire::Languages "none";
		Dir::Etc { SourceList "$work/sources.list"; SourceParts "-"; };
		Dir::State "$work" { Status "$work/status"; };
		Dir::Cache "$work" { pkgcache "pkgcache.bin"; };
	EOF
	apt=(-qq -c "$work/apt.conf")
}

download_kernel() {
	local name
	name=$(apt-cache "${apt[@]}" depends "linux-image-cloud-$arch" | awk '/Depends:/ { print $2 }')
	(cd "$work/archives" && apt-get "${apt[@]}" download "$name")
}

# A link to /lib/x must lead to the folder's own lib/x.
confine_links() {
	local link
	find "$folder" -type l -lname '/*' | while read -r link; do
		ln -sfnr "$folder$(readlink "$link")" "$link"
	done
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
configure_apt
apt-get "${apt[@]}" --error-on=any update
case $what in
kernel) download_kernel ;;
tree) apt-get "${apt[@]}" --download-only --no-install-recommends -y install "$@" ;;
*) fail "\"$what\" is neither kernel nor tree" ;;
esac

mkdir -p "$folder"/usr/{bin,lib,sbin}
ln -sf usr/{bin,lib,sbin} "$folder"
for package in "$work"/archives/*.deb; do
	dpkg-deb --fsys-tarfile "$package" | tar -x -C "$folder" --keep-directory-symlink --no-same-owner
done
confine_links
