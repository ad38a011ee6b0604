- name: Prepare the host
  raw: "cd /srv/dnf-starts; {{ item[0] }}"
  changed_when: false
- name: "{{ item | to_json }}"
  dnf: "{{ item[1] }}"
  register: r
- name: Look at the host, and put it back
  raw: sh /srv/dnf-starts/look.sh
  register: seen
  changed_when: false
- debug:
    msg: "{{ [r.results | default([]) | sort, seen.stdout.split() | join(' ')] }}"
