# Each task starts from old 1 (of 2), grown 1 (2 needs spare), app with lib,
# and own, which is in old's group but in no repository.
- hosts: node2
  gather_facts: false
  ignore_errors: true
  tasks:
    - include_tasks: try.yml
      loop:
        - {name: kit, state: absent}
        - {name: api, state: absent}
        - {name: growth, state: absent}
        - {name: api}
        - {name: api, state: latest}
        - {name: main/old, state: absent}
        - {name: old>=2}
        - {name: /srv/pacman-names/old-2.pkg.tar.gz}
        - {name: [spare, nothing]}
        - {name: app, state: absent, extra_args: --recursive}
        - {args: {name: lib, state: absent}, check: true}
        - {args: {name: [old, spare], state: latest, reason: dependency}, check: true}
        - {upgrade: true, update_cache: true}
