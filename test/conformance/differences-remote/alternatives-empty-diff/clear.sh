update-alternatives --remove-all zz-choice 2>/dev/null
rm -rf /srv/zz-choice
