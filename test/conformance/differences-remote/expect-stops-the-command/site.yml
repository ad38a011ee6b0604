- hosts: node2
  gather_facts: false
  tasks:
    - include_tasks: try.yml
      loop_control: {label: "{{ item.title }}"}
      loop:
        - {title: no answer left, args: {command: sh asks, responses: {Q: []}}}
        - {title: no answer in time, args: {command: sh asks, responses: {X: z}, timeout: 1}}
        - {title: ignores the hangup, args: {command: sh deaf, responses: {Q: []}}, wait: 4}
        - {title: ignores the hangup after a timeout, args: {command: sh deaf, responses: {X: z}, timeout: 1}, wait: 3}
        - {title: handles the hangup, args: {command: sh tidy, responses: {X: z}, timeout: 1}}
        - {title: no such command, args: {command: zz-nothing, responses: {X: z}}}
