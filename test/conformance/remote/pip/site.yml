- hosts: node1
  gather_facts: false
  environment: {PIP_NO_INDEX: '1', PIP_FIND_LINKS: /srv/pip}
  module_defaults:
    pip: {virtualenv: /srv/pip/env, virtualenv_command: python3 -m venv}
  tasks:
    - name: Start clean
      shell: |
        apt-get -qqy --no-install-recommends install python3-pip python3-venv; rm -rf /srv/pip; mkdir /srv/pip; echo 'my-gizmo==1.0' >/srv/pip/needs.txt
      changed_when: false

    - name: Build packages
      script: build-wheels.py /srv/pip

    - name: A version in a new environment (check mode)
      pip: {name: my-gizmo, version: '1.0'}
      check_mode: true

    - name: A version in a new environment
      pip: {name: my-gizmo, version: '1.0'}
      register: r
    - debug:
        msg: "{{ [r.cmd, r.name, r.version, r.virtualenv] }}"

    - name: A version in a new environment (again)
      pip: {name: my-gizmo, version: '1.0'}

    - name: A range that is met (check mode)
      pip: {name: 'My_Gizmo>=0.9,<2'}
      check_mode: true

    - name: A range that is met
      pip: {name: 'My_Gizmo>=0.9,<2'}

    - name: A range that is not (check mode)
      pip: {name: 'my-gizmo>1.2'}
      check_mode: true

    - name: A range that is not
      pip: {name: 'my-gizmo>1.2'}

    - name: A range that is not (again)
      pip: {name: 'my-gizmo>1.2'}

    - name: The latest
      pip: {name: my-gizmo, state: latest}

    - name: A requirements file
      pip: {requirements: needs.txt, chdir: /srv/pip, umask: '0077'}

    - name: A requirements file (again)
      pip: {requirements: needs.txt, chdir: /srv/pip, umask: '0077'}

    - name: Look at the host
      shell: |
        cd /srv/pip/env; bin/pip freeze; stat -c %a lib/*/site-packages/my_gizmo*
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}

    - name: Two names and one version
      pip: {name: [a, b], version: '1'}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ [r.msg] }}"

    - name: No such package
      pip: {name: nothing}
      ignore_errors: true

    - name: Remove (check mode)
      pip: {name: my-gizmo, state: absent}
      check_mode: true

    - name: Remove
      pip: {name: my-gizmo, state: absent}

    - name: Remove (again)
      pip: {name: my-gizmo, state: absent}

    - name: Tidy up
      shell: |
        apt-get -qqy purge --autoremove python3-pip python3-venv
      changed_when: false
