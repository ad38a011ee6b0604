- hosts: all
  gather_facts: false
  vars_files: ["{{ inventory_hostname }}.yml", "{{ not_yet }}.yml"]
  tasks:
    - debug: {msg: "{{ [own, late | default(none)] }}"}
    - set_fact: {not_yet: late}
    - debug: {msg: "{{ [own, late | default(none)] }}"}
