rm -rf /srv/odd-paths
