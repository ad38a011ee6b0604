- name: "{{ item.title }}"
  apt_repository: "{{ item.args | combine({'update_cache': false}) }}"
  check_mode: "{{ item.check | default(false) }}"
  register: r
  ignore_errors: true
- name: Look at the host
  raw: grep -r '' /etc/apt/sources.list.d --include 'zz-*' || true
  register: seen
  changed_when: false
- debug:
    msg:
      keys: "{{ r.keys() | reject('in', ['warnings', 'exception']) | sort | join(' ') }}"
      values: "{{ r | dict2items | selectattr('key', 'in', ['diff', 'sources_added', 'sources_removed']) | items2dict }}"
      host: "{{ seen.stdout_lines }}"
