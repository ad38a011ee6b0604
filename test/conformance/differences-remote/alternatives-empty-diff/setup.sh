mkdir /srv/zz-choice
touch /srv/zz-choice/a /srv/zz-choice/b
update-alternatives --install /srv/zz-choice/link zz-choice /srv/zz-choice/a 10
update-alternatives --install /srv/zz-choice/link zz-choice /srv/zz-choice/b 20
