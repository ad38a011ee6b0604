dpkg-query -W -f '${Package}\n' 'zz-*' 2>/dev/null | xargs -r dpkg --purge --force-hold 2>/dev/null
rm -rf /srv/apt-names /etc/apt/sources.list.d/apt-names.list /etc/apt/preferences.d/apt-names /var/lib/apt/lists/_srv_apt-names_*
