rm -rf /srv/zypper-names /root/.rpmmacros /var/lib/rpm /var/cache/zypp /etc/zypp/repos.d/zypper-names.repo
