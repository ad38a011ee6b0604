version: "2"

run:
  build-tags: [lab, servers]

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
        # Within the host: cli → project → resume, debugger → engine → task → action → scope → catalog → target.
        engine:
          list-mode: strict
          files: ["${base-path}/host/internal/engine/**", "!$test"]
          allow:
            - $gostd
            - github.com/wasible/wasible/sdk/value
            - github.com/wasible/wasible/internal/diag
            - github.com/wasible/wasible/internal/fqcn
            - github.com/wasible/wasible/playbook
            - github.com/wasible/wasible/host/internal/config
            - github.com/wasible/wasible/host/internal/event
            - github.com/wasible/wasible/host/internal/keyword
            - github.com/wasible/wasible/host/internal/parallel
            - github.com/wasible/wasible/host/internal/prompt
            - github.com/wasible/wasible/host/internal/scope
            - github.com/wasible/wasible/host/internal/selection
            - github.com/wasible/wasible/host/internal/task
        engine-users:
          list-mode: lax
          files: ["${base-path}/host/**", "!${base-path}/host/internal/engine/**", "!${base-path}/host/internal/resume/**", "!${base-path}/host/internal/debugger/**", "!${base-path}/host/internal/project/**", "!$test"]
          deny:
            - {pkg: github.com/wasible/wasible/host/internal/engine, desc: "only project and what plugs into the engine may know it"}
        engine-plug-ins:
          list-mode: lax
          files: ["${base-path}/host/**", "!${base-path}/host/internal/resume/**", "!${base-path}/host/internal/debugger/**", "!${base-path}/host/internal/project/**", "!${base-path}/host/internal/cli/**", "!${base-path}/host/internal/runtest/**", "!$test"]
          deny:
            - {pkg: github.com/wasible/wasible/host/internal/resume, desc: "it plugs in through the engine's interfaces"}
            - {pkg: github.com/wasible/wasible/host/internal/debugger, desc: "it plugs in through the engine's interfaces"}
            - {pkg: github.com/wasible/wasible/host/internal/project, desc: "only commands and tests build a project"}
        runners:
          list-mode: lax
          files: ["${base-path}/host/internal/resume/**", "${base-path}/host/internal/debugger/**", "${base-path}/host/internal/explain/**", "${base-path}/host/internal/task/**", "${base-path}/host/internal/action/**", "${base-path}/host/internal/scope/**", "${base-path}/host/internal/templating/**", "${base-path}/host/internal/catalog/**", "${base-path}/host/internal/connvars/**", "${base-path}/host/internal/target/**", "!$test"]
          deny:
            - {pkg: github.com/wasible/wasible/host/internal/sandbox, desc: "plugins are run through catalog.Runner"}
            - {pkg: github.com/wasible/wasible/host/internal/unsandboxed, desc: "plugins are run through catalog.Runner"}
            - {pkg: github.com/wasible/wasible/host/internal/remote, desc: "hosts are reached through package target"}
            - {pkg: github.com/wasible/wasible/host/internal/transport, desc: "hosts are reached through package target"}
            - {pkg: github.com/wasible/wasible/host/internal/report, desc: "a run emits events and never prints"}
            - {pkg: github.com/wasible/wasible/host/internal/htmlreport, desc: "a run emits events and never prints"}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
