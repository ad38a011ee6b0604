- name: "{{ item.title }}"
  community.general.alternatives: {name: zz-choice, path: "{{ item.path }}"}
  check_mode: "{{ item.check | default(false) }}"
  register: r
  ignore_errors: true
- name: Look at the host
  raw: update-alternatives --query zz-choice | grep -e Status -e Value
  register: seen
  changed_when: false
- debug:
    msg:
      keys: "{{ r.keys() | reject('in', ['warnings', 'exception']) | sort | join(' ') }}"
      values: "{{ r | dict2items | selectattr('key', 'in', ['diff', 'msg']) | items2dict }}"
      host: "{{ seen.stdout_lines }}"
