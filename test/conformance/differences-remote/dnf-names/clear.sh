for p in old new era app lib spare rival db db-1 plug engine motor car; do rpm -e --nodeps $p; done 2>/dev/null
rm -rf /srv/dnf-names /etc/yum.repos.d/dnf-names.repo /var/cache/dnf /var/lib/dnf
