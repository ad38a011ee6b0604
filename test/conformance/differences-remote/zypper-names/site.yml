# Each task starts from old 1 (of 2) and new 2.
- hosts: node2
  gather_facts: false
  ignore_errors: true
  tasks:
    - include_tasks: try.yml
      loop:
        - {name: 'ol*', state: absent}
        - {name: '*', state: absent}
        - {name: api, state: absent}
        - {name: old=2, state: absent}
        - {name: +old, state: absent}
        - {name: '~old', state: absent}
        - {name: [old, /srv/zypper-names/noarch/new-2-1.noarch.rpm], state: absent}
        - {name: new=1a}
        - {name: new=1}
        - {name: [old, old>=2]}
        - {name: [spare, -old=1]}
        - {name: [spare, -old]}
        - {name: api}
        - {name: '*', state: latest}
