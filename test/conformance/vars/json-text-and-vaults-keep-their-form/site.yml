- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    d: {a: 1}
    box:
      s: !vault |
        $ANSIBLE_VAULT;1.1;AES256
        62333535646333343239343232343535303264373538633362636637373065363261633933326530
        3131366161316562666435366432313933663837366565650a393066313062313563643265373731
        31643965623236396564633534353635623465323831316434643838663336636631336637616162
        6133633732343862370a623464633165326566336530613331663836623061313365656364616430
        6532
  tasks:
    - set_fact: {s: {j: "{{ d | to_json }}"}}
    - debug: {msg: "{{ s.j }}"}
    - {debug: {msg: "{{ item }}"}, loop: ["{{ d | to_json }}"]}
    - {debug: {msg: "{{ item }}"}, with_items: ["{{ d | to_json }}"]}
    - debug: {msg: ["{{ box | to_json }}", "{{ box | to_nice_yaml }}", "{{ box.s | to_yaml }}", "{{ box.s | string | to_yaml }}"]}
    - {include_vars: more.yml, register: r}
    - debug: {var: r.ansible_facts}
    - {name: "error: an unknown filter in a branch that is not taken", debug: {msg: "{{ 1 if true else 2 | nope }}"}}
