- hosts: a
  gather_facts: false
  roles: [r]
  tasks:
    - block:
        - fail:
      always:
        - meta: clear_host_errors
    - name: goes on after a pardon in always
      debug: {msg: ran}
      changed_when: true
      notify: [twice, "r : topic"]
    - name: failed_when overrules retries that ran out
      command: "true"
      until: false
      retries: 1
      delay: 0
      failed_when: false
    - name: the label sees the item's result
      command: echo said {{ item }}
      register: r
      loop: [x]
      loop_control: {label: "{{ r.stdout }}"}
    - stat: {path: "{{ item }}"}
      loop: [hosts]
      register: r
    - debug: {msg: "{{ r.results[0].invocation.module_args.path }}"}
    - debug: {msg: "{{ ansible_delegated_vars.b.inventory_hostname }}"}
      delegate_to: b
    - include_role: {name: one}
    - add_host: {name: "c:2222"}
      register: added
    - debug: {var: added.add_host}
  handlers:
    - name: twice
      debug: {msg: the first of one file wins}
    - name: twice
      debug: {msg: second}
