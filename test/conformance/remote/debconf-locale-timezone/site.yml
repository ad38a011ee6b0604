# The settings of a Debian system.
- hosts: node2
  gather_facts: false
  tasks:
    - name: Start clean
      shell: |
        DEBIAN_FRONTEND=noninteractive apt-get -qq install -y debconf-utils locales tzdata
        echo PURGE | debconf-communicate sample; timedatectl set-timezone Etc/UTC
        echo '# en_GB.UTF-8 UTF-8' > /etc/locale.gen; locale-gen
      changed_when: false

    - name: A boolean (check mode)
      debconf: {name: sample, question: sample/b, vtype: boolean, value: true}
      check_mode: true

    - name: A boolean
      debconf: {name: sample, question: sample/b, vtype: boolean, value: true}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['current', 'previous']) | items2dict }}"

    - name: A boolean (again)
      debconf: {name: sample, question: sample/b, vtype: boolean, value: true}

    - name: A list
      debconf: {name: sample, question: sample/m, vtype: multiselect, value: [b, a]}

    - name: The list in another order
      debconf: {name: sample, question: sample/m, vtype: multiselect, value: [a, b]}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['current']) | items2dict }}"

    - name: A password
      debconf: {name: sample, question: sample/p, vtype: password, value: secret}

    - name: A password (again)
      debconf: {name: sample, question: sample/p, vtype: password, value: secret}

    - name: A locale (check mode)
      locale_gen: {name: en_GB.UTF-8}
      check_mode: true

    - name: A locale
      locale_gen: {name: en_GB.UTF-8}

    - name: A locale (again)
      locale_gen: {name: en_GB.UTF-8}

    - name: No such locale
      locale_gen: {name: xx_XX}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Remove the locale
      locale_gen: {name: en_GB.UTF-8, state: absent}

    - name: Remove the locale (again)
      locale_gen: {name: en_GB.UTF-8, state: absent}

    - name: A zone (check mode)
      timezone: {name: Asia/Kolkata}
      check_mode: true

    - name: A zone
      timezone: {name: Asia/Kolkata}
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['diff']) | items2dict }}"

    - name: A zone (again)
      timezone: {name: Asia/Kolkata}

    - name: No such zone
      timezone: {name: Asia/Nowhere}
      ignore_errors: true
      register: r
    - debug:
        msg: "{{ r | dict2items | selectattr('key', 'in', ['msg']) | items2dict }}"

    - name: Look at the host
      shell: |
        cat /etc/locale.gen; date +%z; timedatectl set-timezone Etc/UTC
      register: seen
      changed_when: false
    - debug: {var: seen.stdout_lines}
