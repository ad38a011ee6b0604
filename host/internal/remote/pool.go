package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/executor"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport/registry"
)

// Pool keeps the connections of one run. It is safe for concurrent use.
type Pool struct {
	transports registry.Registry
	ctx        context.Context // ends with the pool
	cancel     context.CancelFunc
	budget     *budget
	warn       func(message string)
	warned     sync.Map
	finishing  sync.WaitGroup // raw commands that are left to finish

	mu       sync.Mutex
	logins   map[Endpoint]*login
	machines map[string]*machine
}

// machine is what the logins to one address share, whatever its inventory names.
type machine struct {
	tag     string        // marks the files staged here; other machines may share the folder
	changes atomic.Uint64 // counts batches that may have changed it

	// For the fallback, which keeps nothing on the host.
	editing chan struct{} // held by a conditional write
	swept   sync.Map      // the folders cleared of what earlier runs staged

	mu        sync.Mutex
	logins    []*login
	hasGuests atomic.Bool // an unprivileged become user has had an executor
}

// NewPool returns a pool with no connections yet.
func NewPool(options Options) *Pool {
	p := &Pool{
		transports: registry.New(options),
		budget:     newBudget(descriptorBudget()),
		warn:       options.Warn,
		logins:     map[Endpoint]*login{},
		machines:   map[string]*machine{},
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// Close ends every executor and connection.
func (p *Pool) Close() {
	p.finishing.Wait()
	p.cancel()
	p.mu.Lock()
	logins := slices.Collect(maps.Values(p.logins))
	p.mu.Unlock()
	for _, l := range logins {
		l.disconnect()
	}
	p.transports.Close()
}

// Reset drops a login, so that its next task logs in afresh. Tasks of other
// hosts that are using it finish first.
func (p *Pool) Reset(endpoint Endpoint) { p.login(endpoint).retire() }

// Preconnect starts logging in, in the background.
func (p *Pool) Preconnect(endpoint Endpoint, become Become) {
	t := p.Target(endpoint, become, nil)
	if p.budget.scarce() || !t.login.warming.CompareAndSwap(false, true) {
		return
	}
	go t.login.warm(t.become)
}

// Open returns one task's access to a host. It connects on first use.
func (p *Pool) Open(endpoint Endpoint, become Become, env map[string]string) target.Session {
	return p.Target(endpoint, become, env)
}

// Target is Open with the concrete type.
func (p *Pool) Target(endpoint Endpoint, become Become, env map[string]string) *Target {
	l := p.login(endpoint)
	return &Target{login: l, become: shell.Normalize(become, l.user), env: env}
}

func (p *Pool) login(endpoint Endpoint) *login {
	way := p.transports.Get(endpoint.Transport())
	d := way.Describe(endpoint)
	endpoint, address := d.Endpoint, d.Machine
	p.mu.Lock()
	defer p.mu.Unlock()
	if l := p.logins[endpoint]; l != nil {
		return l
	}
	m := p.machines[address]
	if m == nil {
		sum := sha256.Sum256([]byte(address))
		m = &machine{tag: hex.EncodeToString(sum[:3]), editing: make(chan struct{}, 1)}
		p.machines[address] = m
	}
	l := &login{pool: p, machine: m, endpoint: endpoint, transport: way, user: d.User, maxProcesses: d.MaxProcesses, costly: d.Costly}
	if endpoint.Local && !endpoint.NoExecutor {
		l.own = &executor.Host{Dir: endpoint.Dir, Tag: m.tag}
	}
	p.logins[endpoint] = l
	m.mu.Lock()
	m.logins = append(m.logins, l)
	m.mu.Unlock()
	return l
}

func (p *Pool) warnOnce(message string) {
	if _, said := p.warned.LoadOrStore(message, true); !said && p.warn != nil {
		p.warn(message)
	}
}

// dismissGuests ends the idle executors of unprivileged users other than the one
// given: userdel and usermod refuse a user who has a process.
func (m *machine) dismissGuests(except string) {
	if !m.hasGuests.Load() {
		return
	}
	m.mu.Lock()
	logins := m.logins
	m.mu.Unlock()
	for _, l := range logins {
		for c := l.current(); c != nil && c.dismissOne(func(b Become) bool { return shell.IsUnprivileged(b) && b.User != except }); {
		}
	}
}
