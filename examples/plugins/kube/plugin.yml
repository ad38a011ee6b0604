name: kube
version: 1.0.0
description: Runs kubectl.
modules:
  kube:
    description: Applies, deletes or looks for Kubernetes resources with kubectl. It never reports a change.
    options:
      state:
        description: present, latest and reloaded apply the files. absent deletes, stopped stops, and exists only looks.
        choices: [present, absent, latest, reloaded, stopped, exists]
        default: present
      filename: {description: Files or folders of definitions on the target., type: list, elements: str, aliases: [files, file, filenames]}
      recursive: {description: Also take the folders below those in filename., type: bool, default: false}
      resource: {description: The kind of resource to act on if there is no filename.}
      name: {description: The name of that resource.}
      label: {description: A selector for resources of that kind.}
      all: {description: Act on all resources of that kind., type: bool, default: false}
      namespace: {description: The namespace.}
      force: {description: Delete or stop without looking first., type: bool, default: false}
      wait: {description: Wait until what was applied is there., type: bool, default: false}
      kubectl: {description: The program. By default it is looked for on PATH.}
      kubeconfig: {description: The kubeconfig file.}
      server: {description: The URL of the API server.}
      log_level: {description: How much kubectl logs., type: int, default: 0}
    returns:
      msg: What kubectl printed, or for exists, True or False.
    needs:
      exec:
        - {argv: ["{kubectl}", apply, ...]}
        - {argv: ["{kubectl}", delete, ...]}
        - {argv: ["{kubectl}", stop, ...]}
        - {argv: ["{kubectl}", get, ...], query: true}
        - {argv: [kubectl, apply, ...]}
        - {argv: [kubectl, delete, ...]}
        - {argv: [kubectl, stop, ...]}
        - {argv: [kubectl, get, ...], query: true}
    examples: |
      - kube: {filename: /etc/kubernetes/coredns.yml, namespace: kube-system, state: latest}
