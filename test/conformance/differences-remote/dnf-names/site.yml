# Each task starts from old 1 (of 3), new 2, era 2:1, db 1, app and its dependency lib, and car,
# which needs engine or motor and has engine.
- hosts: node2
  gather_facts: false
  ignore_errors: true
  module_defaults:
    dnf: {use_backend: dnf4, disable_gpg_check: true}
  tasks:
    - include_tasks: try.yml
      loop:
        - {name: spare}
        - {name: old-api}
        - {name: dropped-api}
        - {name: old-api >= 2}
        - {name: old>=2}
        - {name: new < 2}
        - {name: new-1}
        - {name: new-1, allow_downgrade: true}
        - {name: 'new-1*', state: latest}
        - {name: 'nothing*'}
        - {name: 'nothing*', state: latest}
        - {name: old, update_only: true}
        - {name: [old, nothing], state: latest}
        - {name: [old, nothing], state: latest, skip_broken: true}
        - {name: [old, broken], state: latest}
        - {name: [old, new], state: latest, exclude: new}
        - {name: old-api, state: latest}
        - {name: /opt/old, state: latest, update_only: true}
        - {name: '*', state: latest, security: true}
        - {args: {name: [old, spare], state: latest}, check: true}
        - {name: old, state: latest, autoremove: true}
        - {name: old new, state: absent}
        - {name: old, state: latest, disablerepo: '*'}
        - {name: old, state: latest, disablerepo: '*', enablerepo: 'epel,stand*', update_cache: true}
        - {name: rival}
        - {name: rival, allowerasing: true}
        - {name: [old, spare], download_only: true}
        - {name: /srv/dnf-names/noarch/new-1-1.noarch.rpm}
        - {name: /srv/dnf-names/noarch/old-2-1.noarch.rpm}
        - {name: /srv/dnf-names/noarch/old-2-1.noarch.rpm, state: latest, update_only: true}
        - {name: db-1}
        - {name: db-1, state: absent}
        - {name: engine, state: absent}
        - {name: lib, state: absent}
        - {name: [], state: absent}
        - {name: [], state: latest}
        - {name: era < 2, state: absent}
        - {name: 'era-2:1', state: absent}
        - {name: old-api, state: absent}
        - {name: 'old-a*', state: absent}
        - {name: 'sp*', state: absent}
        - {name: /opt/old, state: absent}
        - {name: app, state: absent}
        - {name: app, state: absent, autoremove: true}
        - {name: old, state: absent, exclude: old}
        - {name: '@Tool Kit'}
        - {name: '@kit', state: latest}
        - {name: '@kit', state: latest, update_only: true}
        - {name: ['@nothing', old], state: absent}
        - {name: '@mod:a/common'}
        - {name: '@mod:a/common', state: latest}
        - {name: '@mod:a', state: absent}
