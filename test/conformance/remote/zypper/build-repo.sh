#!/bin/sh
# Builds a repository of empty packages in the folder $1.
set -e
cd "$1"
build() { # NAME VERSION [SPEC LINE]
	printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n%s\n%%description\ntest\n%%files\n' "$@" >spec
	rpmbuild --quiet -bb --define "_topdir $PWD/top" --define "_rpmdir $PWD" spec
}
build gizmo 1.0
build gizmo 1.10
build gizmo-app 1.0 'Requires: gizmo-lib'
build gizmo-lib 1.0 'Provides: gizmo-api'
rm -rf spec top
createrepo_c -q .
