- hosts: node2
  gather_facts: false
  tasks:
    - include_tasks: try.yml
      loop_control: {label: "{{ item.title }}"}
      loop:
        - {title: predicted, args: {}, check: true}
        - {title: added, args: {}}
        - {title: unchanged, args: {}}
        - {title: key in the task, args: {signed_by: "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nmDME\n-----END PGP PUBLIC KEY BLOCK-----\n"}}
        - {title: key from a server, args: {signed_by: "http://127.0.0.1:8099/key", mode: "0600"}}
        - {title: key that the server lacks, args: {signed_by: "http://127.0.0.1:8099/gone"}}
        - {title: change predicted, args: {components: main}, check: true}
        - {title: removal predicted, args: {state: absent}, check: true}
        - {title: removed, args: {state: absent}}
        - {title: already gone, args: {state: absent}}
