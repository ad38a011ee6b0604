rm -rf /srv/pacman-names /var/lib/pacman/* /var/cache/pacman/pkg/*
