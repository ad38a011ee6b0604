- hosts: all
  gather_facts: false
  tasks:
    - name: The file gives options
      debug: {msg: "{{ lookup('url', 'http://localhost/', use_proxy=false) }}"}
    - name: A variable beats the file
      debug: {msg: "{{ lookup('url', 'http://localhost/moved', use_proxy=false) }}"}
      vars: {ansible_lookup_url_agent: from-a-variable, ansible_lookup_url_follow_redirects: all}
    - name: "error: the file forbids redirects"
      debug: {msg: "{{ lookup('url', 'http://localhost/moved', use_proxy=false) }}"}
      ignore_errors: true
