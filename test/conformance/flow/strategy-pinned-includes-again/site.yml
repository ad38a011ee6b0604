- hosts: all
  gather_facts: false
  strategy: host_pinned
  serial: 1
  tasks:
    - include_role: {name: one, public: true}
    - meta: flush_handlers
    - lineinfile: {path: log, line: "{{ inventory_hostname }} sees {{ last }}"}
    - include_role: {name: two, public: true}
