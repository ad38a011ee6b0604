rm -rf /srv/expect-stops
