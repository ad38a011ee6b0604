- block:
    - {meta: end_role, when: item == 1}
    - debug: {msg: inside}
  always:
    - debug: {msg: always}
- debug: {msg: after}
