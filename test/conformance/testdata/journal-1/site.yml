- hosts: all
  gather_facts: false
  tasks:
    - set_fact: {word: first, big: 18446744073709551616}
    - include_vars: day.yml
    - group_by: {key: seen}
    - command: sh fx {{ inventory_hostname }} start
      notify: finish
    - include_tasks: inner.yml
    - command: sh fx {{ inventory_hostname }} end {{ word }} {{ big }} {{ day }} {{ 'seen' in group_names }}
  handlers:
    - name: finish
      command: sh fx {{ inventory_hostname }} handler
