package kube

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Kubeconfig writes a file with a context for each cluster, as its administrator. The first is current.
func Kubeconfig(t testing.TB, clusters ...*Cluster) string {
	t.Helper()
	config := api.NewConfig()
	for _, c := range clusters {
		c.addContext(config, &api.AuthInfo{Token: c.AdminToken})
	}
	return writeKubeconfig(t, config)
}

// KubeconfigFor writes a file with one context, named for the cluster, that logs in as user.
func (c *Cluster) KubeconfigFor(t testing.TB, user *api.AuthInfo) string {
	t.Helper()
	config := api.NewConfig()
	c.addContext(config, user)
	return writeKubeconfig(t, config)
}

// ServiceAccountKubeconfig writes a file with one context, which logs in as an existing ServiceAccount.
func (c *Cluster) ServiceAccountKubeconfig(t testing.TB, namespace, name string) string {
	t.Helper()
	return c.KubeconfigFor(t, &api.AuthInfo{Token: c.ServiceAccountToken(t, namespace, name)})
}

func (c *Cluster) addContext(config *api.Config, user *api.AuthInfo) {
	config.Clusters[c.Name] = &api.Cluster{Server: c.URL, CertificateAuthorityData: c.CA}
	config.AuthInfos[c.Name] = user
	config.Contexts[c.Name] = &api.Context{Cluster: c.Name, AuthInfo: c.Name}
	if config.CurrentContext == "" {
		config.CurrentContext = c.Name
	}
}

func writeKubeconfig(t testing.TB, config *api.Config) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "kubeconfig")
	if err := clientcmd.WriteToFile(*config, file); err != nil {
		t.Fatal(err)
	}
	return file
}

// newKeyPair makes a self-signed certificate for the loopback address.
func newKeyPair(t testing.TB) (certificatePEM, keyPEM []byte) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "rollcall-test"},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA:        true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	encodedKey, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encodedKey})
}

func writeFile(t testing.TB, dir, name string, content []byte) string {
	t.Helper()
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}
