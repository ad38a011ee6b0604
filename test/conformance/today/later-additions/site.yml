- hosts: all
  name: first
  gather_facts: false
  validate_argspec: true
  vars: {count: 80, conf: {good: 1, bad: "{{ missing }}"}, list: [1, "{{ list[0] + 1 }}"]}
  tasks:
    - {find: {paths: d, recurse: true, limit: 3}, register: r}
    - debug: {msg: "{{ [r.msg, r.examined, r.matched] }}"}
    - {stat: {path: d, get_selinux_context: true}, register: r}
    - debug: {var: r.stat.selinux_context}
    - mount_facts: {sources: ["{{ playbook_dir }}/fstab"], include_aggregate_mounts: true, fstypes: ["ext*", tmpfs]}
    - debug: {msg: "{{ [ansible_facts.mount_points, ansible_facts.aggregate_mounts | length] }}"}
    - {blockinfile: {path: wide, block: é, create: true, encoding: utf-16le, marker: "{mark}"}, loop: [1, 2]}
    - debug: {msg: "{{ lookup('pipe', 'od -An -tx1 wide') | split }}"}
    - debug: {var: conf}
    - debug: {msg: "{{ [list, lookup('vars', 'conf').good, vars.conf.good, {'a': 1}.keys() + ['b'], 'a' ~ omit] }}"}
    - {name: "error: an inline if without an else", debug: {msg: "{{ 1 if false }}"}, ignore_errors: true}
    - {name: "error: one item", debug: {msg: "{{ 1 // item }}"}, loop: [0, 1], ignore_errors: true}
    - {include_role: {name: short}, loop: [1, 2]}
- hosts: all
  gather_facts: false
  validate_argspec: first
