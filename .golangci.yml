version: "2"

run:
  build-tags: [lab]
  timeout: 10m

linters:
  default: standard
  enable: [bidichk, copyloopvar, depguard, durationcheck, errorlint, nolintlint, unconvert, wastedassign]
  settings:
    staticcheck:
      # ST1005: errors that playbooks test for keep Ansible's capitals and full stops.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022]
    depguard:
      # Imports point one way: host → playbook, inventory → internal → sdk.
      rules:
        sdk:
          list-mode: strict
          files: ["${base-path}/sdk/**", "!$test"]
          allow: [$gostd, github.com/wasible/wasible/sdk]
        below-the-host:
          list-mode: lax
          files: ["${base-path}/playbook/**", "${base-path}/inventory/**", "${base-path}/internal/**"]
          deny:
            - {pkg: github.com/wasible/wasible/host, desc: only the host imports the host}
            - {pkg: github.com/wasible/wasible/plugins, desc: "plugins run in the sandbox, never natively"}
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**"]
          deny:
            - {pkg: github.com/wasible/wasible/playbook, desc: internal is below playbook}
            - {pkg: github.com/wasible/wasible/inventory, desc: internal is below inventory}
        guests:
          list-mode: lax
          files: ["${base-path}/plugins/**", "${base-path}/examples/**", "!$test"]
          deny:
            - {pkg: github.com/wasible/wasible/host, desc: guests import sdk and internal only}
            - {pkg: github.com/wasible/wasible/playbook, desc: guests import sdk and internal only}
            - {pkg: github.com/wasible/wasible/inventory, desc: guests import sdk and internal only}
        host:
          list-mode: lax
          files: ["${base-path}/host/**"]
          deny:
            - {pkg: github.com/wasible/wasible/plugins/modules, desc: "modules run in the sandbox, never natively"}
            - {pkg: github.com/wasible/wasible/plugins/filters, desc: "filters run in the sandbox, never natively"}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
