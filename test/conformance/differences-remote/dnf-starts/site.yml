# Each task starts from tool 1 (of 2), and what its command adds.
- hosts: node2
  gather_facts: false
  ignore_errors: true
  module_defaults:
    dnf: {use_backend: dnf4, disable_gpg_check: true}
  tasks:
    - include_tasks: try.yml
      loop:
        - [rpm -i i686/*-1-*, {name: zz-multi}]
        - [rpm -i i686/*-1-*, {name: zz-multi, state: latest}]
        - [rpm -i i686/*-2-*, {name: zz-multi-1.x86_64}]
        - [rpm -i i686/*-1-* x86_64/*-1-*, {name: zz-multi.i686, state: absent}]
        - [rpm -i noarch/zz-kern-2-*, {name: zz-kern-1}]
        - [rpm -i noarch/zz-kern-2-*, {name: zz-kern, state: latest}]
        - ["rpm -i noarch/zz-kern-[12]-*", {name: zz-kern < 2, state: absent}]
        - [rpm -i noarch/zz-was-*, {name: zz-was}]
        - [rpm -i noarch/zz-was-*, {name: zz-was, state: latest}]
        - [rpm -i noarch/zz-heir-*, {name: zz-was, state: absent}]
        - [rpm -i noarch/zz-heir-*, {name: [zz-wa*, zz-tool], state: absent}]
        - [rpm -i noarch/zz-lib-2-*, {name: zz-app-1}]
        - [rpm -i noarch/zz-lib-1-* noarch/zz-app-1-*, {name: zz-lib-1, state: absent}]
        - [rpm -i noarch/zz-lib-1-* noarch/zz-app-1-*, {name: [zz-app, zz-lib-1], state: latest}]
        - [rpm -i noarch/zz-lib-1-* noarch/zz-app-1-*, {name: [zz-app-2, zz-lib]}]
        - [dnf -qy install zz-app; rpm -e zz-app, {autoremove: true}]
        - [dnf -qy install zz-app; rpm -e zz-app, {name: zz-tool, state: absent}]
        - [echo exclude=zz-tool >>/etc/dnf/dnf.conf, {name: '*', state: latest}]
        - [echo exclude=zz-tool >>/etc/dnf/dnf.conf, {name: zz-tool, state: absent}]
        - [echo exclude=zz-tool >>/etc/dnf/dnf.conf, {name: zz-tool, state: latest, disable_excludes: main}]
        - ['true', {name: '@kit'}]
        - ['true', {name: '@kit', state: absent}]
        - ['true', {name: '@Desk'}]
        - [dnf -qy -x zz-tool-2 group install kit, {name: '@kit'}]
        - [dnf -qy -x zz-tool-2 group install kit, {name: '@kit', state: latest}]
        - [dnf -qy -x zz-tool-2 group install kit, {name: '@kit', state: absent}]
