dpkg -s zypper rpm createrepo-c >/dev/null 2>&1 || {
  apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qqy --no-install-recommends install zypper rpm createrepo-c
} </dev/null >/dev/null 2>&1
mkdir -p /srv/zypper-names && cd /srv/zypper-names
echo '%_dbpath /var/lib/rpm' >/root/.rpmmacros
rpm --initdb
build() { # NAME VERSION [TAGS]
  printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: Stand-in\nLicense: MIT\nBuildArch: noarch\n%b\n%%description\nEmpty.\n%%files\n' "$1" "$2" "$3" >p.spec
  rpmbuild --quiet -bb --define "_topdir $PWD/build" --define "_rpmdir $PWD" p.spec
}
build old 1 'Provides: api'
build old 2 'Provides: api'
build new 1
build new 1a
build new 2
build spare 1
createrepo_c -q --no-database .
zypper -qn addrepo -G "file:$PWD" zypper-names
zypper -qn install old=1 new
tar -cPf start.tar /var/lib/rpm
echo "rpm -qa --qf '%{NAME}-%{VERSION}\n' | sort; rm -rf /var/lib/rpm /var/cache/zypp/solv/@System; tar -xPf $PWD/start.tar" >look.sh
