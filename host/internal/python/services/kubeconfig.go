package services

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// kubernetes proposes no program that a kubeconfig names for logging in. The refusal says what to grant.
func kubernetes(u *use) {
	u.env("KUBECONFIG K8S_AUTH_*")
	u.Temp = true                       // the client puts a kubeconfig's certificates into files
	add(&u.Write, "/tmp/k8srcp-*.json") // where it keeps the kinds that a server has
	found := u.connect(u.values("host", "K8S_AUTH_HOST")...)
	for _, option := range [][2]string{{"ca_cert", "K8S_AUTH_SSL_CA_CERT"}, {"client_cert", "K8S_AUTH_CERT_FILE"}, {"client_key", "K8S_AUTH_KEY_FILE"}} {
		files(&u.Read, "", u.values(option[0], option[1])...)
	}
	for _, list := range or(u.values("kubeconfig", "K8S_AUTH_KUBECONFIG KUBECONFIG"), "~/.kube/config") {
		for _, path := range filepath.SplitList(list) {
			files(&u.Read, "", path)
			found = u.kubeconfig(config.AbsPath(path)) || found
		}
	}
	if !found {
		u.NoAddress = "put a kubeconfig in ~/.kube/config, or set KUBECONFIG"
	}
	u.web()
}

// kubeconfig adds the server and files of the contexts in use, and reports whether there was a server.
func (u *use) kubeconfig(path string) (found bool) {
	text, _ := os.ReadFile(path) // without it no server is found, which the operator is told
	content, _ := yaml.Load(text, path, 0)
	all, _ := content.(*value.Dict)
	for _, name := range or(u.values("context", "K8S_AUTH_CONTEXT"), value.Str(all.At("current-context"))) {
		context := entry(all, "context", name)
		cluster, user := entry(all, "cluster", value.Str(context.At("cluster"))), entry(all, "user", value.Str(context.At("user")))
		found = u.connect(literal(cluster.At("server"))...) || found
		for _, file := range slices.Concat(literal(cluster.At("certificate-authority")), literal(user.At("client-certificate")), literal(user.At("client-key")), literal(user.At("tokenFile"))) {
			if !filepath.IsAbs(file) {
				file = filepath.Join(filepath.Dir(path), file)
			}
			files(&u.Read, "", file)
		}
	}
	return found
}

func entry(kubeconfig *value.Dict, kind, name string) *value.Dict {
	items, _ := value.AsSlice(kubeconfig.At(kind + "s"))
	for _, item := range items {
		if named, _ := item.(*value.Dict); value.Str(named.At("name")) == name {
			found, _ := named.At(kind).(*value.Dict)
			return found
		}
	}
	return nil
}
