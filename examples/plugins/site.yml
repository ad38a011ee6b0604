- name: Use a module and a filter from outside the binary
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    title: Hello World
    folder: "{{ playbook_dir }}"
  tasks:
    - name: Keep a message in a file named after it
      motd:
        path: "{{ folder }}/{{ title | slug }}.txt"
        message: "{{ title }}"
