#!/bin/sh
# Builds a repository of empty packages in the folder $1.
set -e
cd "$1"
build() { # NAME VERSION [CONTROL LINE]
	mkdir -p b/DEBIAN b/etc
	printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: test\n' "$1" "$2" >b/DEBIAN/control
	[ -z "$3" ] || echo "$3" >>b/DEBIAN/control
	echo "/etc/$1.conf" >b/DEBIAN/conffiles && echo "$2" >"b/etc/$1.conf"
	printf '#!/bin/sh\n[ ! -x /usr/sbin/policy-rc.d ] || /usr/sbin/policy-rc.d\necho $? >%s/policy\n' "$PWD" >b/DEBIAN/postinst
	chmod 755 b/DEBIAN/postinst
	file=$1_$2.deb
	dpkg-deb -b b "$file" >/dev/null
	{ cat b/DEBIAN/control && printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$file" "$(wc -c <"$file")" "$(sha256sum <"$file" | cut -c-64)"; } >>Packages
	rm -r b
}
build gizmo 1.0~rc1
build gizmo 1.0
build gizmo 1.2
build gizmo 2.0
build gizmo-app 1.0 'Depends: gizmo-lib'
build gizmo-lib 1.0 'Provides: gizmo-api'
echo "deb [trusted=yes] file:$PWD ./" >/etc/apt/sources.list.d/gizmos.list
apt-get -qq update
