#!/bin/sh
# Builds a repository of empty packages in the folder $1, and makes pacman use it.
set -e
cd "$1"
build() { # NAME VERSION [PKGINFO LINE]
	printf 'pkgname = %s\npkgver = %s-1\narch = any\nsize = 0\n%s\n' "$@" >.PKGINFO
	bsdtar -czf "$1-$2-1-any.pkg.tar.gz" .PKGINFO
}
build gizmo 1.0
build gizmo 2.0
build gizmo-app 1.0 'depend = gizmo-lib'
build gizmo-lib 1.0 'provides = gizmo-api'
build tool-a 1.0 'group = tools'
build tool-b 1.0 'group = tools'
repo-add -q gizmos.db.tar.gz gizmo-2* gizmo-app* gizmo-lib* tool-*
printf '[options]\nSigLevel = Never\n[gizmos]\nServer = file://%s\n' "$PWD" >/etc/pacman.conf
build base 1.0
build spare 1.0
# Ansible takes an empty list, of packages or of dependencies, for an error.
pacman -U --noconfirm base-*
pacman -U --noconfirm --asdeps spare-*
