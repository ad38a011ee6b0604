rpm -qa 2>/dev/null | grep '^zz-' | xargs -r rpm -e --nodeps
rm -rf /srv/dnf-starts /etc/yum.repos.d/dnf-starts.repo /var/cache/dnf /var/lib/dnf
