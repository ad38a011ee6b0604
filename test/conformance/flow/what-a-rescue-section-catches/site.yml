- name: a rescue section that the tags leave empty rescues nothing
  hosts: a,f
  gather_facts: false
  tasks:
    - block: [{fail: , when: inventory_hostname == 'a'}]
      rescue: [{debug: , tags: skipped}]
    - debug:
- name: a failed handler is rescued, yet counted
  hosts: f
  gather_facts: false
  handlers: [{name: h, fail: }]
  tasks:
    - block: [{debug: , changed_when: true, notify: h}, meta: flush_handlers]
      rescue: [debug: ]
- name: only the host that ran a run_once task is rescued
  hosts: f,b
  gather_facts: false
  tasks:
    - block: [{fail: , run_once: true}]
      rescue: [debug: ]
      always: [debug: ]
- name: a failure before an always section is not counted towards the limit
  hosts: c,f
  gather_facts: false
  max_fail_percentage: 10
  tasks:
    - block: [{fail: , when: inventory_hostname == 'c'}]
      always: [debug: ]
- name: forced handlers stop at one that fails
  hosts: d,f
  gather_facts: false
  force_handlers: true
  handlers: [{name: h, fail: , when: inventory_hostname == 'd'}, {name: g, debug: }]
  tasks: [{debug: , changed_when: true, notify: [h, g]}]
