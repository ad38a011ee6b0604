modules:
  yum_repository:
    extends: file_options
    description: Add or remove a repository for dnf and yum.
    check_mode: true
    options:
      name: {required: true, description: The repository's id.}
      description: {description: Its name for people; needed to add it.}
      state: {default: present, choices: [absent, present], description: A file goes with its last repository.}
      file: {description: "The file's name, without .repo; by default the id."}
      reposdir: {type: path, default: /etc/yum.repos.d, description: The file's folder.}
      async: {type: bool, description: Download in parallel.}
      bandwidth: {description: The bandwidth that throttle takes a share of.}
      baseurl: {type: list, elements: str, description: The repository's addresses.}
      cost: {description: Its cost against others that have the same package.}
      countme: {type: bool, description: Let the owner of the repository count this host.}
      deltarpm_metadata_percentage: {description: The largest share at which delta metadata is fetched.}
      deltarpm_percentage: {description: The largest share at which a delta is used.}
      enabled: {type: bool, description: Whether it is used.}
      enablegroups: {type: bool, description: Whether its package groups are used.}
      exclude: {type: list, elements: str, aliases: [excludepkgs], description: Packages to leave out.}
      failovermethod: {choices: [roundrobin, priority], description: How to pick among its addresses.}
      gpgcakey: {description: The URL of the key that signs its keys.}
      gpgcheck: {type: bool, description: Check the packages' signatures.}
      gpgkey: {type: list, elements: str, description: The URLs of its keys.}
      http_caching: {choices: [all, packages, none], description: What proxies may cache.}
      include: {description: The URL of further settings.}
      includepkgs: {type: list, elements: str, description: The only packages to take from it.}
      ip_resolve: {choices: ["4", "6", IPv4, IPv6, whatever], description: The address family to use.}
      keepalive: {type: bool, description: Keep HTTP connections open.}
      keepcache: {choices: ["0", "1"], description: Keep packages after installing them.}
      metadata_expire: {description: How long its metadata stays fresh.}
      metadata_expire_filter: {choices: [never, "read-only:past", "read-only:present", "read-only:future"], description: Which commands accept stale metadata.}
      metalink: {description: The URL of its metalink file.}
      mirrorlist: {description: The URL of its list of mirrors.}
      mirrorlist_expire: {description: How long that list stays fresh.}
      module_hotfixes: {type: bool, description: Let its packages override those of module streams.}
      password: {no_log: true, description: The password for it.}
      priority: {description: Its rank; 1 is the highest.}
      protect: {type: bool, description: Keep other repositories from replacing its packages.}
      proxy: {description: The proxy's URL.}
      proxy_password: {no_log: true, description: The password for the proxy.}
      proxy_username: {description: The user name for the proxy.}
      repo_gpgcheck: {type: bool, description: Check the metadata's signature.}
      retries: {description: How often to try a download.}
      s3_enabled: {type: bool, description: Whether it is in Amazon S3.}
      skip_if_unavailable: {type: bool, description: Carry on if it cannot be reached.}
      ssl_check_cert_permissions: {type: bool, description: Check that the certificate files are readable.}
      sslcacert: {aliases: [ca_cert], description: The file of certificates to trust.}
      sslclientcert: {aliases: [client_cert], description: The client's certificate.}
      sslclientkey: {aliases: [client_key], description: The client's key.}
      sslverify: {type: bool, aliases: [validate_certs], description: Check the server's certificate.}
      throttle: {description: The highest rate of download.}
      timeout: {description: Seconds to wait for a connection.}
      ui_repoid_vars: {description: Variables to show beside its id.}
      username: {description: The user name for it.}
    returns:
      repo: The repository's id.
      state: present or absent.
    needs:
      read: [/etc/yum.repos.d, "{reposdir}"]
      write: ["/etc/yum.repos.d/*", "{reposdir}/*"]
    examples: |
      - yum_repository: {name: example, description: Example, baseurl: "https://example.org/el$releasever"}
