- name: "{{ item.title }}"
  deb822_repository: "{{ item.args | combine({'name': 'Zz_vdr-2.7.7', 'uris': 'http://a.invalid/', 'suites': 'stable'}) }}"
  check_mode: "{{ item.check | default(false) }}"
  register: r
  ignore_errors: true
- name: Look at the host
  raw: find /etc/apt -name 'zz-*' | sort
  register: seen
  changed_when: false
- debug:
    msg:
      keys: "{{ r.keys() | reject('in', ['warnings', 'exception']) | sort | join(' ') }}"
      values: "{{ r | dict2items | selectattr('key', 'in', ['dest', 'key_filename', 'mode', 'msg', 'owner', 'repo', 'size', 'state']) | items2dict }}"
      host: "{{ seen.stdout_lines }}"
