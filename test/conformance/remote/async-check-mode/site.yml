# In check mode an async command is a job that runs nothing.
- hosts: node2
  gather_facts: false
  tasks:

    - name: Polled
      command: touch /srv/async-never
      async: 20
      poll: 1
      check_mode: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['skipped', 'changed', 'finished']) | items2dict }}"

    - name: Started
      command: touch /srv/async-never creates=/srv/async-never
      async: 20
      poll: 0
      check_mode: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['started', 'changed', 'finished']) | items2dict }}"

    - name: Let it end
      pause: {seconds: 1}

    - name: Collected
      async_status: {jid: '{{ r.ansible_job_id }}'}
      check_mode: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['changed', 'finished', 'rc']) | items2dict }}"

    - name: Look at the host
      shell: |
        test -e /srv/async-never || echo nothing
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
