- hosts: all
  gather_facts: false
  tasks:
    - block:
        - include_tasks: missing.yml
          when: inventory_hostname == 'a'
      rescue:
        - debug: {msg: rescue}
    - debug: {msg: after the block}

- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: second play}
