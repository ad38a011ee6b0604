mkdir -p /srv/apt-names/p/DEBIAN /srv/apt-names/next && cd /srv/apt-names
pack() { # NAME VERSION [FIELDS]
  printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: Nobody <nobody@example.com>\n%bDescription: Stand-in\n' "zz-$1" "$2" "$3" >/srv/apt-names/p/DEBIAN/control
  dpkg-deb -Zgzip -b /srv/apt-names/p "$1_$2.deb"
}
build() {
  pack "$@"
  { cat /srv/apt-names/p/DEBIAN/control; printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' "$1_$2.deb" "$(stat -c %s "$1_$2.deb")" "$(sha256sum <"$1_$2.deb")"; } >>Packages
}
for v in 1.0 1.1 2.0; do build old $v 'Provides: zz-api\n'; build held $v; build pinned $v; done
build new 1.0
build new 2.0
build app 1 'Depends: zz-lib (<< 2)\n'
build lib 1
build spare 1
build half 1
build mta 1 'Provides: zz-mail\n'
pack lib 2
pack needy 1 'Depends: zz-nothing | zz-spare, zz-api\nRecommends: zz-pinned\n'
pack greedy 1 'Depends: zz-old (>= 2)\n'
pack hopeless 1 'Depends: zz-spare, zz-nothing\n'
pack mailer 1 'Provides: zz-mail\nConflicts: zz-mail\nReplaces: zz-mail\n'
pack heir 1 'Conflicts: zz-new\nReplaces: zz-new\n'
pack breaker 1 'Breaks: zz-old (<< 2)\n'
(cd next; build old 3.0 'Provides: zz-api\n'; printf 'Suite: next\nNotAutomatic: yes\nDate: %s\nSHA256:\n %.64s %s Packages\n' "$(date -Ru)" "$(sha256sum <Packages)" "$(wc -c <Packages)" >Release)
printf 'Package: zz-pinned\nPin: version 1.0\nPin-Priority: 1002\n' >/etc/apt/preferences.d/apt-names
printf 'deb [trusted=yes] file:%s ./\n' "$PWD" "$PWD/next" >/etc/apt/sources.list.d/apt-names.list
apt-get -qq update
apt-get -qqy install zz-old=1.0 zz-held=1.0 zz-new zz-app zz-mta
apt-mark hold zz-held
dpkg --unpack half_1.deb
tar -cPf start.tar /var/lib/dpkg/status /var/lib/dpkg/info/zz-* /var/lib/apt/extended_states
cat >look.sh <<'END'
dpkg-query -W -f '${Package}=${Version}:${db:Status-Abbrev}\n' 'zz-*' | sed -n 's/^zz-//; s/:ii//; /:.n/!p'
grep -A2 zz- /var/lib/apt/extended_states | grep -B2 'Installed: 1' | sed -n 's/^Package: zz-/auto:/p'
rm /var/lib/dpkg/info/zz-*; tar -xmPf /srv/apt-names/start.tar
END
