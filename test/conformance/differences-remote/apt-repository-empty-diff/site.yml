- hosts: node2
  gather_facts: false
  tasks:
    - include_tasks: try.yml
      loop_control: {label: "{{ item.title }}"}
      loop:
        - {title: predicted, args: {repo: "deb [arch=amd64] http://a.invalid/  old main", filename: zz-one}, check: true}
        - {title: added, args: {repo: "deb [arch=amd64] http://a.invalid/  old main", filename: zz-one}}
        - {title: already in another file, args: {repo: "deb [arch=amd64] http://a.invalid/ old main", filename: zz-two}}
        - {title: last entry removed, args: {repo: "deb [arch=amd64] http://a.invalid/ old main", state: absent}}
        - {title: file made again, args: {repo: "deb http://a.invalid/ new main", filename: zz-one}}
