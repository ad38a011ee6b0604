- hosts: node2
  gather_facts: false
  tasks:
    - include_tasks: try.yml
      loop_control: {label: "{{ item.title }}"}
      loop:
        - {title: seconds, args: {protocol: tcp, jump: ACCEPT, wait: 10}}
        - {title: empty, args: {protocol: tcp, jump: ACCEPT, wait: ""}}
        - {title: flush, args: {flush: true, wait: 5}}
