package ssh

import (
	"crypto/rsa"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

const certSuffix = "-cert-v01@openssh.com"

// OpenSSH's defaults. Signatures with SHA-1 must be asked for.
var (
	signatureAlgorithms = []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521,
		ssh.KeyAlgoSKED25519, ssh.KeyAlgoSKECDSA256, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	}
	keyAlgorithms = slices.Concat([]string{
		ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01, ssh.CertAlgoECDSA521v01,
		ssh.CertAlgoSKED25519v01, ssh.CertAlgoSKECDSA256v01, ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01,
	}, signatureAlgorithms)
	weakKeyAlgorithms = []string{ssh.CertAlgoRSAv01, ssh.KeyAlgoRSA}
)

// keyTypeOf is the type of the key or certificate that an algorithm works with.
func keyTypeOf(algorithm string) string {
	return strings.NewReplacer(ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSA, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSA).Replace(algorithm)
}

// signatureOf is the plain algorithm that belongs to a certificate's.
func signatureOf(algorithm string) string {
	plain, isCert := strings.CutSuffix(algorithm, certSuffix)
	if isCert && strings.HasPrefix(plain, "sk-") {
		return plain + "@openssh.com"
	}
	return plain
}

func checkRSASize(key ssh.PublicKey, required int) error {
	if signatureOf(key.Type()) != ssh.KeyAlgoRSA {
		return nil
	}
	key, err := ssh.ParsePublicKey(key.Marshal()) // an agent's keys are only bytes
	if err != nil {
		return err
	}
	if cert, is := key.(*ssh.Certificate); is {
		key = cert.Key
	}
	if bits := key.(ssh.CryptoPublicKey).CryptoPublicKey().(*rsa.PublicKey).N.BitLen(); bits < required {
		return fmt.Errorf("it has %d bits, and RequiredRSASize is %d", bits, required)
	}
	return nil
}
