dpkg -s dnf python3-dnf rpm createrepo-c >/dev/null 2>&1 || {
  apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qqy --no-install-recommends install dnf python3-dnf rpm createrepo-c
} </dev/null >/dev/null 2>&1
mkdir -p /srv/dnf-names /etc/yum.repos.d /etc/dnf/vars && cd /srv/dnf-names
build() { # NAME VERSION [TAGS]
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: Stand-in\nLicense: MIT\nBuildArch: noarch\n%b\n%%description\nEmpty.\n%%files\n' "$1" "$2" "$3" >p.spec
  rpmbuild --quiet -bb --define "_topdir $PWD/build" --define "_rpmdir $PWD" p.spec
}
build old 1 'Provides: old-api = 1\nProvides: /opt/old'
build old 2 'Provides: old-api = 2\nProvides: /opt/old'
build old 3 'Provides: old-api = 3\nProvides: /opt/old'
build new 1 'Provides: dropped-api'
build new 2
build era 1 'Epoch: 2'
build app 1 'Requires: lib'
build lib 1 'Provides: spare'
build spare 1
build rival 1 'Conflicts: app'
build broken 1 'Requires: nothing'
build db 1
build db-1 5
build plug 1
build engine 1 'Provides: engine-api'
build motor 1 'Provides: engine-api'
build car 1 'Requires: engine-api'
cat >groups.xml <<'END'
<comps><group><id>kit</id><name>Tool Kit</name><packagelist><packagereq type="mandatory">spare</packagereq></packagelist></group></comps>
END
cat >updateinfo.xml <<'END'
<updates><update type="security" status="final" version="1"><id>FIX-1</id><title>Fix</title><pkglist><collection><name>all</name>
<package name="old" epoch="0" version="2" release="1" arch="noarch"><filename>old-2-1.noarch.rpm</filename></package>
</collection></pkglist></update></updates>
END
cat >modules.yaml <<'END'
document: modulemd
version: 2
data: {name: mod, stream: "a", version: 1, context: c, arch: noarch, summary: s, description: d, license: {module: [MIT]},
  profiles: {common: {rpms: [plug]}}, artifacts: {rpms: ["plug-0:1-1.noarch"]}}
END
createrepo_c -q --no-database -g groups.xml .
modifyrepo_c updateinfo.xml repodata
modifyrepo_c --mdtype=modules modules.yaml repodata
printf '[stand-ins]\nname=Stand-ins\nbaseurl=file://%s\ngpgcheck=0\n' "$PWD" >/etc/yum.repos.d/dnf-names.repo
printf '[main]\nbest=True\n' >/etc/dnf/dnf.conf
echo 9 >/etc/dnf/vars/releasever
dnf -qy install old-1 new-2 era app db.noarch engine car
state="$(rpm -E '%_dbpath') /var/lib/dnf /etc/dnf"
tar -cPf start.tar $state
cat >look.sh <<END
rpm -qa --qf '%{NAME}-%{VERSION}\n' | sort; cat /etc/dnf/modules.d/* 2>/dev/null | grep ^state
rm -rf $state; tar -xPf $PWD/start.tar
END
