- hosts: node1
  gather_facts: false
  collections: [community.mysql]
  vars:
    round: 1
    ansible_pipelining: true
    tls: &tls {login_user: m_tls, login_password: tls-pass, login_host: localhost, client_cert: /srv/my-all/client.crt, client_key: /srv/my-all/client.key}
  tasks:
    - mysql_user: {login_unix_socket: /run/mysqld/mysqld.sock, name: m_admin, password: "a#b c", priv: "*.*:ALL,GRANT"}
    - copy: {dest: /root/.my.cnf, mode: "0600", content: "[client]\nuser=m_admin\npassword=\"a#b c\"\nhost=127.0.0.1\nport=3306\n"}
      no_log: true
    - mysql_db: {name: "m{{ round }}"}
      tags: checked
    - mysql_query:
        login_db: m1
        single_transaction: true
        query:
          - create table t (id int primary key, name text, day date, at datetime)
          - insert into t values (1, %(name)s, '2020-01-02', '2020-01-02 03:04:05')
          - select * from t
        named_args: {name: "é'\\😀"}
    - mysql_query: {login_db: m1, query: select nope}
      ignore_errors: true
    - mysql_role: {name: "m_role{{ round }}", priv: "m1.*:SELECT"}
      tags: checked
    - mysql_user: {name: m_ann, host: "%", password: "pass-{{ round }}", priv: {"m1.t": "SELECT (id)"}, resource_limits: {MAX_USER_CONNECTIONS: 3}}
      tags: checked
    - mysql_user: {name: m_tls, password: tls-pass, tls_requires: {subject: /CN=client}}
      tags: checked
    - name: TLS with a client's certificate
      mysql_query: {<<: *tls, ca_cert: /srv/my-all/ca.crt, check_hostname: true, query: select current_user() who}
    - name: Another name for the server
      mysql_query: {<<: *tls, login_host: 127.0.0.1, ca_cert: /srv/my-all/ca.crt, check_hostname: false, query: select current_user() who}
    - name: Which is refused if it is checked
      mysql_query: {<<: *tls, login_host: 127.0.0.1, ca_cert: /srv/my-all/ca.crt, check_hostname: true, query: select 1}
      ignore_errors: true
      no_log: true
    - mysql_query: {login_user: m_tls, login_password: mistyped, query: select 1}
      ignore_errors: true
    - mysql_variables: {variable: wait_timeout, value: "999"}
    - mysql_info: {filter: [version, databases], exclude_fields: db_size}
      register: info
      no_log: true
    - debug: {msg: "{{ [info.version.major, info.databases.m1] }}"}
    - mysql_replication: {mode: getreplica}
    - mysql_db: {name: m1, state: dump, target: "/srv/my-all/m1.sql.{{ item }}"}
      loop: [gz, bz2, xz, zst]
    - mysql_db: {name: m_copy, state: import, target: "/srv/my-all/m1.sql.{{ item }}"}
      loop: [gz, bz2, xz, zst]
    - mysql_db: {name: m1, state: dump, target: /srv/my-all/plain.sql, single_transaction: true}
      tags: checked
    - mysql_db: {name: m_copy, state: import, target: /srv/my-all/m1.sql.gz, use_shell: true}
    - mysql_db: {name: m_copy, state: import, target: /srv/my-all/ca.crt}
      ignore_errors: true
      no_log: true
