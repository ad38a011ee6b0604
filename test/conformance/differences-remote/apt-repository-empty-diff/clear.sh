rm -f /etc/apt/sources.list.d/zz-*
