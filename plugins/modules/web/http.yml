modules:
  get_url:
    extends: file_options
    description: Download a file to the host.
    check_mode: true
    notes: &notes ["It may reach any server because of redirects, and read anywhere because of file: URLs and NETRC.",
      "Passwords, cookies, headers that hold tokens and the client certificate go only to the scheme, host and port of url."]
    needs: &needs
      connect: ["*"]
      read: ["/**"]
      write: ["{dest}", "{dest}/*", "{tmp_dest}/**"]
      env: [NETRC]
      owners: true # a file that replaces a link keeps the owner of its target
      exec: [{argv: [gzip, -d, ...]}]
    options:
      <<: &shared
        url: {required: true, description: "An http, https, ftp or file URL."}
        headers: {type: dict, description: Headers to send.}
        unredirected_headers: {type: list, elements: str, default: [], description: Headers not to send again after a redirect.}
        http_agent: {default: ansible-httpget, description: The User-Agent.}
        url_password: {aliases: [password], no_log: true, description: The password for Basic or Digest authentication.}
        force_basic_auth: {type: bool, default: false, description: Send Basic credentials without waiting to be asked.}
        use_netrc: {type: bool, default: true, description: Take credentials from the user's .netrc on the host.}
        use_proxy: {type: bool, default: true, description: Use the proxy that the environment names.}
        use_gssapi: {type: bool, default: false, unsupported: there is no Kerberos client, description: Must be false.}
        validate_certs: {type: bool, default: true, description: Check the server's certificate.}
        client_cert: {type: path, description: "A client certificate on the host, in PEM."}
        client_key: {type: path, description: "Its key, if that is in another file."}
        ciphers: {type: list, elements: str, unsupported: the host's defaults apply, description: Must be left out.}
        decompress: {type: bool, default: true, description: Undo a Content-Encoding of gzip.}
        force: {type: bool, default: false, aliases: [thirsty], description: Download even if dest seems up to date.}
      dest: {type: path, required: true, description: "The file to write, or the folder to put it in."}
      url_username: {aliases: [username], description: The user for Basic or Digest authentication.}
      checksum: {default: "", description: "ALGORITHM:SUM, or ALGORITHM:URL of a list of sums. A dest that has it is not downloaded again."}
      sha256sum: {description: The older form of checksum.}
      backup: {type: bool, default: false, description: Keep a dated copy of the file that is replaced.}
      timeout: {type: int, default: 10, description: Seconds to wait for the server.}
      tmp_dest: {type: path, description: An existing folder in which to keep the download until it is complete.}
    returns:
      dest: The file.
      status_code: The server's status.
      checksum_src: The SHA-1 of the download.
    examples: |
      - get_url: {url: "https://example.com/tool", dest: /usr/local/bin/tool, mode: "0755"}

  uri:
    extends: file_options
    description: Make an HTTP request from the host.
    notes: *notes
    needs: {<<: *needs, source: [src, body]}
    options:
      <<: *shared
      headers: {type: dict, default: {}, description: Headers to send.}
      url_username: {aliases: [user], description: The user for Basic or Digest authentication.}
      method: {default: GET, description: The HTTP method.}
      body: {type: raw, description: What to send.}
      body_format: {default: raw, choices: [form-urlencoded, json, raw, form-multipart], description: How to encode body.}
      src: {type: path, description: A file to send in place of body.}
      remote_src: {type: bool, default: false, description: Look for src on the host.}
      dest: {type: path, description: "A file to save the response in, or a folder for it."}
      return_content: {type: bool, default: false, description: Return the response as content.}
      status_code: {type: list, elements: int, default: [200], description: The statuses that count as success.}
      follow_redirects: {default: safe, choices: [all, "no", none, safe, urllib2, "yes"], description: "Which to follow; safe means those of GET and HEAD."}
      creates: {type: path, description: Do nothing if this file exists.}
      removes: {type: path, description: Do nothing unless this file exists.}
      timeout: {type: int, default: 30, description: Seconds to wait for the server.}
      unix_socket: {type: path, description: Reach the server through this socket.}
      ca_path: {type: path, description: "Certificates on the host to trust, in PEM."}
    mutually_exclusive: [[body, src]]
    returns:
      status: "The server's status, or -1. Each header is returned too, in lower case with underscores."
      json: "The response, if it is JSON."
      content: "The response, with return_content."
      body: "The response to an error status that status_code accepts, unless it is content or json."
      cookies: The cookies that were set.
    examples: |
      - uri: {url: "http://localhost:8080/health"}
        register: health
