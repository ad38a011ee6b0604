systemctl stop deb822-result 2>/dev/null
rm -rf /srv/deb822-result /etc/apt/sources.list.d/zz-* /etc/apt/keyrings/zz-*
