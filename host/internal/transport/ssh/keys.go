package ssh

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// keyFile is a private key on disk. A passphrase is asked for once, and only
// when a server has shown that it would accept the key.
type keyFile struct {
	pem    []byte
	public ssh.PublicKey // nil for an encrypted key of the old format

	mu     sync.Mutex
	signer ssh.Signer
	err    error
}

func parseKeyFile(data []byte) (*keyFile, error) {
	if public, _, _, _, err := ssh.ParseAuthorizedKey(data); err == nil {
		return &keyFile{public: public, err: errors.New("it is a public key, and no agent has its private key")}, nil
	}
	signer, err := ssh.ParsePrivateKey(data)
	if locked, is := errors.AsType[*ssh.PassphraseMissingError](err); is {
		return &keyFile{pem: data, public: locked.PublicKey}, nil
	} else if err != nil {
		return nil, err
	}
	return &keyFile{public: signer.PublicKey(), signer: signer}, nil
}

func (k *keyFile) unlock(l *login, path string) (ssh.Signer, error) {
	defer l.deadline.pause()()
	k.mu.Lock()
	defer k.mu.Unlock()
	for try := 0; k.signer == nil && k.err == nil; try++ {
		passphrase, err := l.ask(fmt.Sprintf("Enter passphrase for key '%s': ", path), true)
		if err != nil {
			k.err = fmt.Errorf("it needs a passphrase: %w", err)
		} else if k.signer, err = ssh.ParsePrivateKeyWithPassphrase(k.pem, []byte(passphrase)); err != nil && try == 2 {
			k.err = errors.New("the passphrase is wrong")
		}
	}
	return k.signer, k.err
}

// lockedSigner unlocks its key when it is first asked to sign.
type lockedSigner struct {
	public ssh.PublicKey
	unlock func() (ssh.Signer, error)
}

func (s lockedSigner) PublicKey() ssh.PublicKey { return s.public }

func (s lockedSigner) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return s.SignWithAlgorithm(random, data, "")
}

func (s lockedSigner) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signer, err := s.unlock()
	if err != nil {
		return nil, err
	}
	return signer.(ssh.AlgorithmSigner).SignWithAlgorithm(random, data, algorithm)
}

// signers puts the keys that were named before the agent's others, since a
// server allows only a few tries.
func (l *login) signers() ([]ssh.Signer, error) {
	held := l.host.transport.agentKeys(l.host.Agent)
	certificates := slices.Clone(l.host.CertificateFiles)
	var fromFiles []ssh.Signer
	for _, path := range l.host.IdentityFiles {
		signer, err := l.fileSigner(path, held)
		if err == nil {
			fromFiles, certificates = append(fromFiles, signer), append(certificates, strings.TrimSuffix(path, ".pub")+"-cert.pub")
		} else if !l.host.DefaultIdentities || !errors.Is(err, fs.ErrNotExist) {
			l.notes = append(l.notes, fmt.Sprintf("the key %s was not used: %v", path, err))
		}
	}
	if l.host.IdentitiesOnly {
		held = nil
	}
	all := slices.Concat(fromFiles, held)
	if l.host.DefaultIdentities {
		all = slices.Concat(held, fromFiles)
	}
	var signers []ssh.Signer
	for _, signer := range slices.Concat(l.certified(certificates, all), all) {
		if indexOfKey(signers, signer.PublicKey()) >= 0 {
			continue
		}
		if allowed, err := l.restrict(signer); err == nil {
			signers = append(signers, allowed)
		} else {
			l.notes = append(l.notes, fmt.Sprintf("the key %s was not used: %v", ssh.FingerprintSHA256(signer.PublicKey()), err))
		}
	}
	return signers, nil
}

// restrict holds a key to RequiredRSASize and PubkeyAcceptedAlgorithms.
func (l *login) restrict(signer ssh.Signer) (ssh.Signer, error) {
	key := signer.PublicKey()
	if err := checkRSASize(key, l.host.RequiredRSASize); err != nil {
		return nil, err
	}
	var algorithms []string
	for _, algorithm := range l.host.PubkeyAcceptedAlgorithms.Apply(keyAlgorithms, weakKeyAlgorithms) {
		if keyTypeOf(algorithm) == key.Type() {
			algorithms = append(algorithms, signatureOf(algorithm))
		}
	}
	if algorithms == nil {
		return nil, fmt.Errorf("PubkeyAcceptedAlgorithms leaves out %s", key.Type())
	}
	// Only RSA has several algorithms for one key.
	if rsa, is := signer.(ssh.AlgorithmSigner); is && signatureOf(key.Type()) == ssh.KeyAlgoRSA {
		return ssh.NewSignerWithAlgorithms(rsa, algorithms)
	}
	return signer, nil
}

func indexOfKey(signers []ssh.Signer, key ssh.PublicKey) int {
	return slices.IndexFunc(signers, func(s ssh.Signer) bool { return key != nil && sameKey(s.PublicKey(), key) })
}

func (l *login) fileSigner(path string, held []ssh.Signer) (ssh.Signer, error) {
	key, err := l.host.transport.keys.Load(path, parseKeyFile)
	var public ssh.PublicKey
	if err == nil && key.public != nil {
		public = key.public
	} else if twin, err := l.host.transport.keys.Load(path+".pub", parseKeyFile); err == nil {
		public = twin.public
	}
	if i := indexOfKey(held, public); i >= 0 {
		return held[i], nil
	}
	if err != nil {
		return nil, err
	}
	if key.pem == nil || public == nil || !l.mayAsk() {
		return key.unlock(l, path)
	}
	return lockedSigner{public, func() (ssh.Signer, error) { return key.unlock(l, path) }}, nil
}

func (l *login) certified(paths []string, signers []ssh.Signer) (certified []ssh.Signer) {
	for _, path := range paths {
		file, err := l.host.transport.keys.Load(path, parseKeyFile)
		if err != nil {
			continue
		}
		if cert, is := file.public.(*ssh.Certificate); is {
			if i := indexOfKey(signers, cert.Key); i >= 0 {
				if signer, err := ssh.NewCertSigner(cert, signers[i]); err == nil {
					certified = append(certified, signer)
				}
			}
		}
	}
	return certified
}

type agentLink struct {
	agent.Agent
	io.Closer
}

// agentKeys returns what an agent holds. Like OpenSSH, it does without one that does not answer.
func (t *Transport) agentKeys(socket string) []ssh.Signer {
	if socket == "" {
		return nil
	}
	t.mu.Lock()
	link, open := t.agents[socket]
	if !open {
		conn, err := net.Dial("unix", socket) // a local socket answers at once
		if err != nil {
			t.mu.Unlock()
			return nil
		}
		link = agentLink{agent.NewClient(conn), conn}
		t.agents[socket] = link
	}
	t.mu.Unlock()
	signers, _ := link.Signers()
	return signers
}
