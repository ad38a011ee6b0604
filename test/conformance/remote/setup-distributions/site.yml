# The host is given the release files of other systems in turn.
- hosts: node1
  gather_facts: false
  vars_files: [systems.yml]
  vars:
    clear: cd /etc; rm -f os-release debian_version redhat-release centos-release oracle-release system-release alpine-release arch-release lsb-release
  tasks:
    - name: Save the host's own files
      shell: test -e /srv/release.tar || tar cf /srv/release.tar -C /etc os-release debian_version
      changed_when: false
    - block:
        - include_tasks: one.yml
          loop: "{{ systems | list }}"
      always:
        - name: Put them back
          shell: "{{ clear }}; tar xf /srv/release.tar && rm /srv/release.tar"
