# Runs on this machine as you, and writes only below bin/hello.
- name: Say hello
  hosts: localhost
  vars:
    out: "{{ playbook_dir }}/../../bin/hello"
    network: 192.0.2.0/24
  tasks:
    - name: Make a scratch folder
      file: {path: "{{ out }}", state: directory}
    - name: Render a template
      template: {src: hello.j2, dest: "{{ out }}/hello.txt"}
    - name: Read it back
      command: cat {{ out | quote }}/hello.txt
      register: hello
      changed_when: false
    - name: Show it
      debug: {var: hello.stdout_lines}
