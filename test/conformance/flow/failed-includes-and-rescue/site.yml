- hosts: all
  gather_facts: false
  tasks:
    - include_role: {name: outer}
      when: inventory_hostname == 'a'
    - block:
        - include_tasks: absent.yml
      rescue:
        - debug: {msg: "{{ [ansible_failed_result is defined, ansible_play_hosts] }}"}
    - block:
        - include_role: {name: absent}
          when: inventory_hostname == 'a'
      rescue:
        - debug: {msg: rescued}
    - pause: {seconds: 1}
      register: paused
    - debug: {msg: "{{ [paused is defined] }}"}
    - include_tasks: "{{ nope }}.yml"
      ignore_errors: true
    - name: an error in one item
      debug: {msg: "{{ item.x }}"}
      loop: [{x: 1}, {}, {x: 3}]
      register: r
      ignore_errors: true
    - debug: {msg: "{{ [r.results is defined, r.changed is defined] }}"}
    - debug: {msg: "{{ [ansible_user is defined, ansible_port is defined, ansible_connection, ansible_become is defined] }}"}
