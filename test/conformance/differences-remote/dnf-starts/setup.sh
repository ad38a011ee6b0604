dpkg -s dnf python3-dnf rpm createrepo-c >/dev/null 2>&1 || {
  apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qqy --no-install-recommends install dnf python3-dnf rpm createrepo-c
} </dev/null >/dev/null 2>&1
mkdir -p /srv/dnf-starts /etc/yum.repos.d /etc/dnf/vars && cd /srv/dnf-starts
build() { # NAME VERSION [TAGS] [ARCH]
  printf 'Name: zz-%s\nVersion: %s\nRelease: 1\nSummary: Stand-in\nLicense: MIT\n%b\n%%description\nEmpty.\n%%files\n' "$1" "$2" "$3" >p.spec
  rpmbuild --quiet -bb --target "${4:-noarch}" --define "_topdir $PWD/build" --define "_rpmdir $PWD" p.spec
}
for v in 1 2; do build tool $v; build multi $v '' x86_64; build multi $v '' i686; build lib $v; build app $v "Requires: zz-lib = $v"; done
for v in 1 2 3; do build kern $v 'Provides: installonlypkg(kernel)'; done
build was 1
build heir 1 'Obsoletes: zz-was\nProvides: zz-was'
build spare 1
cat >groups.xml <<'END'
<comps><group><id>kit</id><name>Tool Kit</name><uservisible>false</uservisible><packagelist>
<packagereq type="mandatory">zz-tool</packagereq><packagereq type="default">zz-spare</packagereq></packagelist></group>
<environment><id>desk</id><name>Desk</name><grouplist><groupid>kit</groupid></grouplist></environment></comps>
END
createrepo_c -q --no-database -g groups.xml .
printf '[stand-ins]\nname=Stand-ins\nbaseurl=file://%s\ngpgcheck=0\n' "$PWD" >/etc/yum.repos.d/dnf-starts.repo
printf '[main]\nbest=True\n' >/etc/dnf/dnf.conf
echo 9 >/etc/dnf/vars/releasever
dnf -qy install zz-tool-1
state="$(rpm -E '%_dbpath') /var/lib/dnf /etc/dnf"
tar -cPf start.tar $state
cat >look.sh <<END
rpm -qa --qf '%{NAME}-%{VERSION}.%{ARCH}\n' | sed 's/^zz-//; s/.noarch//' | sort
rm -rf $state; tar -xPf $PWD/start.tar
END
