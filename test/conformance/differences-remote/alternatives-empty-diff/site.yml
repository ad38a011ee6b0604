- hosts: node2
  gather_facts: false
  tasks:
    - include_tasks: try.yml
      loop_control: {label: "{{ item.title }}"}
      loop:
        - {title: already the best, path: /srv/zz-choice/b}
        - {title: another, path: /srv/zz-choice/a}
