- hosts: node1
  gather_facts: false
  environment: {TZ: Asia/Kathmandu}
  tasks:
    - command: date '+%F %T'
      register: plain
    - command: date '+%F %T'
      async: 60
      poll: 1
      register: job
    - name: start and end agree with the clock that the command sees
      debug:
        msg: "{{ ((result[item.1][:19] | to_datetime) - (result.stdout | to_datetime)).total_seconds() | abs < 600 }}"
      vars: {result: "{{ lookup('vars', item.0) }}"}
      loop: [[plain, start], [plain, end], [job, start], [job, end]]
