# A job is not killed the moment that its limit is up.
- hosts: node1
  gather_facts: false
  tasks:
    - name: Fire and forget
      shell: sleep 3; echo done
      async: 1
      poll: 0
      register: job
    - name: The first poll comes after the limit
      shell: sleep 3; echo done
      async: 1
      poll: 8
      register: polled
    - async_status: {jid: "{{ job.ansible_job_id }}"}
      register: forgotten
    - debug: {msg: "{{ [forgotten.stdout, polled.stdout] }}"}
