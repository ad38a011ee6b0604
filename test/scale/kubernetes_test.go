package scale

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

const indexAnnotation = "batch.kubernetes.io/job-completion-index"

// pod has the fields that decide a pod's command line.
type pod struct {
	Metadata struct{ Annotations map[string]string }
	Spec     struct {
		Containers []struct {
			Command, Args []string
			Env           []struct {
				Name      string
				ValueFrom struct {
					FieldRef struct {
						FieldPath string `yaml:"fieldPath"`
					} `yaml:"fieldRef"`
				} `yaml:"valueFrom"`
			}
		}
	}
}

// commandLine expands the pod's variables, as a kubelet would.
func (p pod) commandLine() (argv []string) {
	container := p.Spec.Containers[0]
	for _, word := range append(container.Command, container.Args...) {
		for _, variable := range container.Env {
			for name, text := range p.Metadata.Annotations {
				if variable.ValueFrom.FieldRef.FieldPath == "metadata.annotations['"+name+"']" {
					word = strings.ReplaceAll(word, "$("+variable.Name+")", text)
				}
			}
		}
		argv = append(argv, word)
	}
	return argv
}

func exampleJob(t *testing.T) (manifest []byte, completions int, template pod) {
	manifest, err := os.ReadFile("../../examples/kubernetes/job.yml")
	must(t, err)
	var job struct {
		Spec struct {
			Completions int
			Template    pod
		}
	}
	must(t, yaml.Unmarshal(manifest, &job))
	return manifest, job.Spec.Completions, job.Spec.Template
}

func wantEveryHostOnce(t *testing.T, pods []pod) {
	const hosts = 200
	p := newProject(t, fmt.Sprintf("web[1:%d]", hosts), "- {hosts: all, gather_facts: false, tasks: [debug: ]}")
	var all strings.Builder
	for _, each := range pods {
		argv := each.commandLine()
		if argv[0] != "wasible" {
			t.Fatalf("the pod runs %q", argv)
		}
		all.WriteString(p.command(argv[1:]...).finish())
	}
	for i := range hosts {
		wantCount(t, all.String(), fmt.Sprintf("ok: [web%d]", i+1), 1)
	}
}

func TestTheExampleJobCoversEveryHostOnce(t *testing.T) {
	_, completions, template := exampleJob(t)
	var pods []pod
	for index := range completions {
		template.Metadata.Annotations = map[string]string{indexAnnotation: fmt.Sprint(index)}
		pods = append(pods, template)
	}
	wantEveryHostOnce(t, pods)
}

func TestKubernetesAcceptsTheExampleJob(t *testing.T) {
	if !*long {
		t.Skip("needs -long")
	}
	for _, program := range []string{"etcd", "kube-apiserver", "kube-controller-manager"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on PATH", program)
		}
	}
	c := startCluster(t)
	manifest, completions, _ := exampleJob(t)
	const jobs = "/apis/batch/v1/namespaces/default/jobs?fieldValidation=Strict"
	misspelt := bytes.Replace(manifest, []byte("workingDir"), []byte("workDir"), 1)
	if status, answer := c.ask("POST", jobs, misspelt); status != http.StatusBadRequest || !strings.Contains(answer, "unknown field") {
		t.Fatalf("a misspelt field gave %d: %s", status, answer)
	}
	// The README offers this variant.
	patient := bytes.Replace(manifest, []byte("backoffLimit:"), []byte("backoffLimitPerIndex:"), 1)
	for path, body := range map[string][]byte{jobs: manifest, strings.Replace(jobs, "default", "kube-public", 1): patient} {
		if status, answer := c.ask("POST", path, body); status != http.StatusCreated {
			t.Fatalf("status %d: %s", status, answer)
		}
	}
	var pods struct{ Items []pod }
	eventually(t, "the Job has its pods", func() bool {
		_, answer := c.ask("GET", "/api/v1/namespaces/default/pods", nil)
		must(t, yaml.Unmarshal([]byte(answer), &pods))
		return len(pods.Items) == completions
	})
	wantEveryHostOnce(t, pods.Items)
}

// cluster is a control plane on loopback. It has no nodes, so its pods never start.
type cluster struct {
	*project
	url, token string
	client     *http.Client
}

func startCluster(t *testing.T) *cluster {
	ports := freePorts(t, 3)
	store, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	c := &cluster{project: &project{T: t, dir: t.TempDir(), binary: binary}, url: "https://127.0.0.1:" + ports[2], token: rand.Text()}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	c.write("key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})))
	c.write("tokens", c.token+",admin,1,system:masters\n")
	c.write("kubeconfig", fmt.Sprintf(`
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: apiserver.crt}}]
users: [{name: test, user: {token: %q}}]
`, c.url, c.token))
	c.serve("etcd --data-dir=etcd --listen-client-urls=%[1]s --advertise-client-urls=%[1]s --listen-peer-urls=%[2]s "+
		"--initial-advertise-peer-urls=%[2]s --initial-cluster=default=%[2]s", store, peer)
	c.serve("kube-apiserver --etcd-servers=%s --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port=%s --cert-dir=. "+
		"--endpoint-reconciler-type=none --token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer=test "+
		"--service-account-key-file=key --service-account-signing-key-file=key", store, ports[2])
	eventually(t, "the API server is ready", func() bool {
		certificates, _ := os.ReadFile(filepath.Join(c.dir, "apiserver.crt")) // it makes them as it starts
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(certificates)
		c.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
		status, _ := c.ask("GET", "/api/v1/namespaces/default", nil)
		ready, _ := c.ask("GET", "/readyz", nil)
		return status == http.StatusOK && ready == http.StatusOK
	})
	c.serve("kube-controller-manager --kubeconfig=kubeconfig --secure-port=0 --leader-elect=false --controllers=job,serviceaccount")
	return c
}

func freePorts(t *testing.T, n int) (ports []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close()
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// serve runs a program until the test ends.
func (c *cluster) serve(format string, args ...any) {
	argv := strings.Fields(fmt.Sprintf(format, args...))
	var log bytes.Buffer
	cmd := exec.CommandContext(c.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = c.dir, &log
	must(c.T, cmd.Start())
	c.Cleanup(func() {
		_ = cmd.Wait()
		if c.Failed() {
			c.Logf("%s:\n%s", argv[0], tail(log.String()))
		}
	})
}

// ask returns status 0 if there is no answer. A warning from the server fails the test.
func (c *cluster) ask(method, path string, body []byte) (status int, answer string) {
	request, err := http.NewRequestWithContext(c.Context(), method, c.url+path, bytes.NewReader(body))
	must(c.T, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/yaml")
	response, err := c.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	if warning := response.Header.Get("Warning"); warning != "" {
		c.Errorf("%s %s: %s", method, path, warning)
	}
	text, err := io.ReadAll(response.Body)
	must(c.T, err)
	return response.StatusCode, string(text)
}
