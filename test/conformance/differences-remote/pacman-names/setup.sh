dpkg -s pacman-package-manager makepkg libarchive-tools >/dev/null 2>&1 || {
  apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qqy --no-install-recommends install pacman-package-manager makepkg libarchive-tools
} </dev/null >/dev/null 2>&1
mkdir -p /srv/pacman-names /var/lib/pacman && cd /srv/pacman-names
build() { # NAME VERSION [LINES]
  printf 'pkgname = %s\npkgver = %s-1\narch = any\nsize = 0\n%b\n' "$1" "$2" "$3" >.PKGINFO
  bsdtar -czf "$1-$2.pkg.tar.gz" .PKGINFO
}
build old 1 'provides = api\ngroup = kit'
build old 2 'provides = api\ngroup = kit'
build own 1 'group = kit'
build app 1 'depend = lib'
build lib 1
build spare 1
build grown 1 'provides = growth'
build grown 2 'provides = growth\ndepend = spare'
repo-add -q main.db.tar.gz old-2* app* lib* spare* grown-2*
printf '[options]\nSigLevel = Never\n[main]\nServer = file://%s\n' "$PWD" >/etc/pacman.conf
pacman -Sy --noconfirm app
pacman -U --noconfirm old-1* own* grown-1*
tar -cPf start.tar /var/lib/pacman
echo "pacman -Q | cat; rm -rf /var/lib/pacman; tar -xPf $PWD/start.tar" >look.sh
