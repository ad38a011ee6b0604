mkdir /srv/odd-system && cd /srv/odd-system
mkdir source bound fleeting plain other
mount --make-private --bind source bound
mount --make-private --bind source fleeting
mount -t tmpfs tmpfs plain
mount -t tmpfs tmpfs other
printf '[Service]\nExecStart=sleep infinity\n[Install]\nWantedBy=multi-user.target\n' >/etc/systemd/system/odd-system.service
