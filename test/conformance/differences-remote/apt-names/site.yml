# Each task starts from old 1.0 (of 1.1, 2.0, and 3.0 in "next"), held 1.0, new 2.0, mta, app with lib, and half, which is only unpacked.
- hosts: node2
  gather_facts: false
  ignore_errors: true
  tasks:
    - include_tasks: try.yml
      loop:
        - {name: 'zz-ol*=2.0'}
        - {name: 'zz-ol*=9', state: absent}
        - {name: 'zz-ol*:amd64', state: absent}
        - {args: {name: '*', state: absent}, check: true}
        - {name: '', state: absent, autoremove: true}
        - {name: zz-half, state: absent}
        - {name: zz-old>=1, state: absent}
        - {name: zz-old=2.0, state: absent, purge: true}
        - {name: zz-api, state: absent}
        - {name: zz-api}
        - {name: zz-api, state: latest}
        - {name: zz-api=2.0}
        - {name: zz-spare>=2}
        - {name: zz-old>=3}
        - {name: 'zz-old=1.*'}
        - {name: zz-old=3.0}
        - {name: zz-old=2.0, default_release: next}
        - {name: zz-old, state: latest, default_release: next}
        - {name: zz-pinned=2.0}
        - {name: zz-new=1.0}
        - {name: zz-held, state: latest}
        - {name: zz-nothing}
        - {name: [zz-spare, 'zz-old:all'], state: latest, only_upgrade: true}
        - {deb: /srv/apt-names/lib_2.deb}
        - {deb: /srv/apt-names/lib_2.deb, force: true}
        - {deb: /srv/apt-names/needy_1.deb}
        - {args: {deb: /srv/apt-names/needy_1.deb}, check: true}
        - {deb: /srv/apt-names/needy_1.deb, install_recommends: true}
        - {deb: /srv/apt-names/greedy_1.deb}
        - {deb: /srv/apt-names/hopeless_1.deb}
        - {deb: /srv/apt-names/mailer_1.deb}
        - {deb: /srv/apt-names/heir_1.deb}
        - {deb: /srv/apt-names/breaker_1.deb}
        - {deb: /srv/apt-names/held_2.0.deb}
        - {deb: /srv/apt-names/new_1.0.deb, allow_downgrade: true}
        - {deb: /srv/apt-names/spare_1.deb, only_upgrade: true}
