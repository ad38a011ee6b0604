- name: "{{ item | to_json }}"
  community.general.zypper: "{{ item.args | default(item) }}"
  check_mode: "{{ item.check | default(false) }}"
  register: r
- name: Look at the host, and put it back
  raw: sh /srv/zypper-names/look.sh
  register: seen
  changed_when: false
- debug:
    msg: "{{ [r.keys() | reject('in', ['warnings', 'exception']) | sort | join(' '), r.cmd[4:] | default(none) if r is not failed and 'cmd' in r else none, seen.stdout.split() | join(' ')] }}"
