- hosts: node1
  gather_facts: false
  vars:
    one: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB
    two: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC
  tasks:
    - name: Start clean
      shell: |
        command -v ssh-keygen
        rm -rf /srv/known-hosts && mkdir -m 755 /srv/known-hosts && echo '# kept' > /srv/known-hosts/list

    - name: Each request twice
      known_hosts: "{{ item.0 | combine({'path': '/srv/known-hosts/list'}) }}"
      loop: "{{ requests | product([1, 2]) }}"
      loop_control: {label: "{{ item.1 }}"}
      vars:
        requests:
          - {name: a.example, key: "a.example,10.0.0.1 {{ one }}"}
          - {name: "[b.example]:2222", key: "[b.example]:2222 {{ one }}"}
          - {name: a.example, key: "a.example {{ two }}"}
          - {name: c.example, key: "c.example {{ one }}", hash_host: true}
          - {name: x.d.example, key: "@cert-authority *.d.example {{ two }}"}
          - {name: c.example, state: absent}

    - name: The key is another host's
      known_hosts: {path: /srv/known-hosts/list, name: e.example, key: "f.example {{ one }}"}
      ignore_errors: true

    - command: cat /srv/known-hosts/list
      register: seen
    - debug: {var: seen.stdout_lines}
