for m in $(findmnt -rn -o TARGET | grep /srv/odd-system | sort -r); do umount "$m"; done
systemctl disable --now odd-system 2>/dev/null
rm -rf /srv/odd-system /etc/systemd/system/odd-system.service
