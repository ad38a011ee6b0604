- name: Become {{ item }}
  shell: |
    {{ clear }}
    {% for file, text in systems[item].items() %}
    printf '%s\n' {{ text.split('; ') | map('quote') | join(' ') }} > {{ file }}
    {% endfor %}
- setup: {gather_subset: '!all,!min,distribution'}
  register: r
- debug:
    msg: "{{ r.ansible_facts | dict2items | selectattr('key', 'match', 'ansible_') | items2dict }}"
