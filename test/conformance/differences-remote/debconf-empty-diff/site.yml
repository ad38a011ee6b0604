- hosts: node2
  gather_facts: false
  tasks:
    - include_tasks: try.yml
      loop_control: {label: "{{ item.title }}"}
      loop:
        - {title: boolean, args: {question: zz-answers/agreed, vtype: boolean, value: true}}
        - {title: boolean again, args: {question: zz-answers/agreed, vtype: boolean, value: true}}
        - {title: list, args: {question: zz-answers/maps, vtype: multiselect, value: [passwd, group]}}
        - {title: list again, args: {question: zz-answers/maps, vtype: multiselect, value: [passwd, group]}}
        - {title: password, args: {question: zz-answers/word, vtype: password, value: s3cr3tvalue}}
        - {title: password again, args: {question: zz-answers/word, vtype: password, value: s3cr3tvalue}}
