# One playbook as eight pods. Each takes its own slice of the hosts.
apiVersion: batch/v1
kind: Job
metadata:
  name: wasible
spec:
  completionMode: Indexed
  completions: 8 # the N of --slice
  parallelism: 8
  # A slice that failed may have run commands that must not run twice.
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: wasible
          image: registry.example/my-project:1 # wasible, and your project in /project
          workingDir: /project
          command: [wasible, playbook, -i, hosts, site.yml]
          args:
            - --slice=$(SLICE)/8
            - --private-key=/ssh/key
            - --ssh-common-args=-o UserKnownHostsFile=/ssh/known_hosts
          env:
            - name: SLICE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
          resources:
            requests: {cpu: "1", memory: 512Mi}
          volumeMounts:
            - {name: ssh, mountPath: /ssh, readOnly: true}
      volumes:
        - name: ssh
          secret: {secretName: wasible-ssh, defaultMode: 0400}
