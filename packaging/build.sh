#!/bin/sh
# build.sh FOLDER: builds the Debian package there, from a copy of the sources.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
rm -rf "$1"
mkdir -p "$1/percept"
for part in Makefile README.md analyzer cli client collector common docs mk schema tools packaging/debian; do
	cp -r "$root/$part" "$1/percept"
done
mkdir "$1/percept/packaging"
cp "$root/packaging/percept.service.in" "$1/percept/packaging"
cd "$1/percept"
unset MAKEFLAGS MAKELEVEL MFLAGS BUILD
dpkg-buildpackage --build=binary --no-sign --jobs=auto
cd ..
rm -rf percept
ls "$PWD"/*.deb
