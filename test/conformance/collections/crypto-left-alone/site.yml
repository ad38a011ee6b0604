# The folders by-ansible and by-wasible hold what each program made of these tasks.
- hosts: all
  gather_facts: false
  vars:
    at: "{{ inventory_hostname }}"
  tasks:
    - name: Private keys
      community.crypto.openssl_privatekey: "{{ item | combine({'path': at ~ '/' ~ item.path}) }}"
      loop:
        - {path: ca.key, type: ECC, curve: secp384r1, passphrase: ca-words}
        - {path: rsa.key, size: 1024}
        - {path: ed.key, type: Ed25519, passphrase: ed-words}
        - {path: raw.key, type: X25519, format: raw}
      loop_control: {label: "{{ item.path }}"}
    - name: A converted key
      community.crypto.openssl_privatekey_convert: {src_path: "{{ at }}/rsa.key", dest_path: "{{ at }}/pkcs8.key", format: pkcs8}
    - name: Public keys
      openssl_publickey: {path: "{{ at }}/rsa.{{ item }}", privatekey_path: "{{ at }}/rsa.key", format: "{{ item }}"}
      loop: [PEM, OpenSSH]
    - name: The CA's request
      openssl_csr:
        path: "{{ at }}/ca.csr"
        privatekey_path: "{{ at }}/ca.key"
        privatekey_passphrase: ca-words
        subject_ordered: [{DC: [org, example]}, {CN: Test CA}]
        useCommonNameForSAN: false
        basicConstraints: ["CA:TRUE", "pathlen:0"]
        basic_constraints_critical: true
        key_usage: [keyCertSign, CRL Sign]
        name_constraints_excluded: ["DNS:.com", "IP:192.168.0.0/255.255.0.0", "IP:::/0"]
        create_subject_key_identifier: true
    - name: The CA's certificate, under the module's old name
      openssl_certificate:
        path: "{{ at }}/ca.crt"
        provider: selfsigned
        csr_path: "{{ at }}/ca.csr"
        privatekey_path: "{{ at }}/ca.key"
        privatekey_passphrase: ca-words
        selfsigned_not_after: +36500d
    - name: The server's request
      community.crypto.openssl_csr:
        path: "{{ at }}/web.csr"
        privatekey_path: "{{ at }}/rsa.key"
        C: DE
        L: München
        CN: web.example.org
        E: web@example.org
        subject_alt_name: ["DNS:*.bücher.example", "IP:10.0.0.1", "URI:https://example.org/", "dirName:CN=a\\, b,O=c", "otherName:1.2.3;UTF8:x"]
        extended_key_usage: [serverAuth, 1.3.6.1.5.5.7.3.17]
        ocsp_must_staple: true
        crl_distribution_points: [{full_name: ["URI:https://example.org/ca.crl"], reasons: [key_compromise]}]
    - name: The server's certificate
      community.crypto.x509_certificate: &signed
        path: "{{ at }}/web.crt"
        provider: ownca
        csr_path: "{{ at }}/web.csr"
        ownca_path: "{{ at }}/ca.crt"
        ownca_privatekey_path: "{{ at }}/ca.key"
        ownca_privatekey_passphrase: ca-words
        ownca_not_before: "20200101000000Z"
        ownca_not_after: "20990101000000Z"
        ignore_timestamps: false
    - name: A revocation list
      community.crypto.x509_crl:
        path: "{{ at }}/ca.crl"
        privatekey_path: "{{ at }}/ca.key"
        privatekey_passphrase: ca-words
        issuer_ordered: [{DC: [org, example]}, {CN: Test CA}]
        next_update: +30d
        ignore_timestamps: true
        revoked_certificates: [{path: "{{ at }}/web.crt", reason: superseded}]
    - name: Archives
      community.crypto.openssl_pkcs12:
        path: "{{ at }}/{{ item }}.p12"
        name: web
        privatekey_path: "{{ at }}/rsa.key"
        certificate_path: "{{ at }}/web.crt"
        other_certificates: ["{{ at }}/ca.crt"]
        passphrase: archive-words
        encryption_level: "{{ item }}"
        iter_size: 2000
        mode: "0600"
      loop: [auto, compatibility2022]
    - name: SSH keys
      community.crypto.openssh_keypair: "{{ item | combine({'path': at ~ '/' ~ item.path}) }}"
      loop:
        - {path: id_ed25519, type: ed25519, comment: me@here}
        - {path: id_ecdsa, type: ecdsa, passphrase: ssh-words}
      loop_control: {label: "{{ item.path }}"}
    - name: DH parameters
      community.crypto.openssl_dhparam: {path: "{{ at }}/dh.pem", size: 512}

- hosts: by-ansible
  gather_facts: false
  tags: once
  vars:
    at: by-ansible
  tasks:
    - name: Each of these calls for a new certificate
      community.crypto.x509_certificate:
        <<: *signed
        csr_path: "{{ item.csr | default('by-ansible/web.csr') }}"
        ownca_path: "{{ item.ca | default(at) }}/ca.crt"
        ownca_privatekey_path: "{{ item.ca | default(at) }}/ca.key"
        ownca_not_after: "{{ item.end | default('20990101000000Z') }}"
      loop: [{csr: by-wasible/web.csr}, {ca: by-wasible}, {end: "20980101000000Z"}]
      check_mode: true
    - name: A key that cannot be read is kept
      community.crypto.openssl_privatekey: {path: by-ansible/ed.key, type: Ed25519, regenerate: partial_idempotence}
      register: kept
      failed_when: "'Unable to read the key' not in kept.msg"
    - name: A key in a variable
      community.crypto.openssl_privatekey_pipe: {size: 1024, content: "{{ lookup('file', 'by-ansible/rsa.key') }}", return_current_key: true}
      register: key
    - name: A request in a variable
      community.crypto.openssl_csr_pipe: {privatekey_content: "{{ key.privatekey }}", CN: pipe.example.org, key_usage: [digitalSignature]}
      register: request
    - name: The archive is unpacked
      community.crypto.openssl_pkcs12: {action: parse, src: by-wasible/auto.p12, path: unpacked.pem, passphrase: archive-words}
    - name: The certificate is read
      community.crypto.x509_certificate_info: {path: by-ansible/web.crt, name_encoding: unicode}
      register: info
    - debug:
        msg:
          - "{{ request.csr }}"
          - "{{ lookup('file', 'unpacked.pem') | community.crypto.split_pem | map('hash') | list }}"
          - "{{ info | dict2items | rejectattr('key', 'in', ['public_key_fingerprints', 'exception']) | items2dict }}"
          - "{{ (lookup('file', 'by-ansible/ca.csr') | community.crypto.openssl_csr_info).name_constraints_excluded }}"
          - "{{ (lookup('file', 'by-ansible/ca.key') | community.crypto.openssl_privatekey_info('ca-words')).public_data }}"
          - "{{ (lookup('file', 'by-ansible/rsa.PEM') | community.crypto.openssl_publickey_info).fingerprints.sha256 }}"
          - "{{ (lookup('file', 'by-ansible/ca.crl') | community.crypto.x509_crl_info).revoked_certificates }}"
          - "{{ info.serial_number | community.crypto.to_serial | community.crypto.parse_serial == info.serial_number }}"
