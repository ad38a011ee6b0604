- hosts: node1
  gather_facts: false
  ignore_errors: true
  vars:
    dir: /srv/http-results
    web: http://localhost:8431
    unsteady: [elapsed, invocation, item, ansible_loop_var, src, exception, stdout_lines, warnings]
    label: "{{ item.url | trim | regex_replace('//.*@', '//') }}"
    shown: "{{ item | dict2items | rejectattr('key', 'in', unsteady) | items2dict }}"
  tasks:
    - name: Start clean
      shell: |
        systemctl stop http-results; rm -rf {{ dir }} && mkdir -m 755 -p {{ dir }}/out && cd {{ dir }}
        openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout server.key -out server.crt
        printf "# ann's\nmachine localhost login ann password it's#1\n" >netrc
        echo old >kept
        dpkg -P http-results; mkdir -m 755 deb deb/DEBIAN
        printf 'Package: http-results\nVersion: 1\nArchitecture: all\nMaintainer: lab\nDescription: test\n' >deb/DEBIAN/control
        dpkg-deb -b deb private.deb
    - copy: {src: server.py, dest: "{{ dir }}/"}
    - command: systemd-run -q --collect --unit http-results --working-directory {{ dir }} python3 server.py
    - wait_for: {port: 8431}

    - name: uri
      uri: "{{ item }}"
      loop:
        - {url: "{{ web }}/cookies", return_content: true}
        - {url: "{{ web }}/to-missing"}
        - {url: "{{ web }}/to-space", return_content: true, force: true}
        - {url: "{{ web }}/conflict", status_code: [409]}
        - {url: "{{ web }}/japanese", return_content: true}
        - {url: "{{ web }}/zipped", dest: "{{ dir }}/out"}
        - {url: "{{ web }}/plain/a%20b.txt", dest: "{{ dir }}/out"}
        - {url: "{{ web }}/missing", dest: "{{ dir }}/out", status_code: [404], return_content: true}
        - {url: "{{ web }}/echo", dest: "{{ dir }}/kept", status_code: [200, 304]}
        - {url: "http://ann:a%40b@localhost:8431/echo?p=100%\n", force_basic_auth: true, return_content: true}
        - {url: "https://localhost:8432/echo", ca_path: "{{ dir }}/server.crt", return_content: true}
        - url: "{{ web }}/form"
          method: POST
          return_content: true
          body_format: form-multipart
          body: {z: "two\nlines", file: {filename: upload.txt}, a: {filename: x.json, content: "{}\n"}}
      loop_control: {label: "{{ label }}"}
      register: r
    - debug: {msg: "{{ shown }}"}
      loop: "{{ r.results }}"
      loop_control: {label: uri}

    - name: The login of .netrc
      uri: {url: "{{ web }}/echo", return_content: true}
      environment: {NETRC: "{{ dir }}/netrc"}
      register: r
    - debug: {var: r.content}

    - name: An old cipher does not spare the checks of the certificate
      uri: "{{ item }}"
      loop:
        - {url: "https://localhost:8432/"}
        - {url: "https://127.0.0.1:8432/", ca_path: "{{ dir }}/server.crt"}
      loop_control: {label: "{{ label }}"}

    - name: get_url
      get_url: "{{ item }}"
      loop:
        - {url: "{{ web }}/inline/a%20b.txt", dest: "{{ dir }}/out"}
        - {url: "{{ web }}/echo", dest: "{{ dir }}/kept", mode: "0600"}
        - {url: "{{ web }}/missing", dest: "{{ dir }}/out/none"}
        - {url: "{{ web }}/echo", dest: "{{ dir }}/none/file"}
        - {url: "file://{{ dir }}/kept", dest: "{{ dir }}/out/local"}
        - {url: "https://localhost:8432/echo", dest: "{{ dir }}/out/old", validate_certs: false}
        - {url: "ftp://localhost:8433/pub/file.txt", dest: "{{ dir }}/out"}
        - {url: "ftp://ann:a%40b@localhost:8433/pub/file.txt", dest: "{{ dir }}/out/mine"}
      loop_control: {label: "{{ label }}"}
      register: r
    - debug: {msg: "{{ shown | combine({'url': item.url | regex_replace('//.*@', '//')}) }}"}
      loop: "{{ r.results }}"
      loop_control: {label: get_url}
    - get_url: {url: "ftp://localhost:8433/pub/missing", dest: "{{ dir }}/out/none"}

    - name: get_url in check mode
      get_url: "{{ item }}"
      check_mode: true
      loop:
        - {url: "{{ web }}/echo", dest: "{{ dir }}/out"}
        - {url: "{{ web }}/echo", dest: "{{ dir }}/none/file"}
        - {url: "file://{{ dir }}/kept", dest: "{{ dir }}/out/local"}
        - {url: "ftp://localhost:8433/pub/file.txt", dest: "{{ dir }}/out"}
      loop_control: {label: "{{ label }}"}
      register: r
    - debug: {msg: "{{ shown }}"}
      loop: "{{ r.results }}"
      loop_control: {label: get_url}

    - name: A package behind a password
      apt: {deb: "http://ann:sesame@localhost:8431/private.deb"}

    - name: wait_for
      wait_for: "{{ item }}"
      loop:
        - {path: /srv/http-results/kept, search_regex: "(?P<first>o)(x)?"}
        - {path: /srv/http-results/kept, timeout: 0}
        - {path: /srv/http-results/kept/below, msg: not a folder, timeout: 1}
        - {path: /srv/http-results/kept/below, state: absent}
        - {port: 8433, search_regex: there}
        - {port: 8433, active_connection_states: [OPEN]}
      register: r
    - debug: {msg: "{{ shown }}"}
      loop: "{{ r.results }}"
      loop_control: {label: wait_for}

    - shell: systemctl stop http-results; dpkg -P http-results >/dev/null; cd {{ dir }}/out && grep -a "" * | LC_ALL=C sort
      register: r
    - debug: {var: r.stdout_lines}
