package sandbox

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/remote"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var (
	long      = flag.Bool("long", false, "play 100,000 sequences")
	sequences = flag.Int("sequences", 300, "how many sequences to play")
	firstSeed = flag.Int("from", 1, "the first sequence's seed")
	oneSeed   = flag.Int("seed", 0, "play this sequence alone, and show it")
)

func TestPlayOnALocalTarget(t *testing.T) {
	var shm unix.Statfs_t
	parent := os.TempDir()
	if unix.Statfs("/dev/shm", &shm) == nil && shm.Flags&unix.ST_NOEXEC == 0 && unix.Access("/dev/shm", unix.W_OK) == nil {
		parent = "/dev/shm"
	}
	s := site{base: must(filepath.EvalSymlinks(must(os.MkdirTemp(parent, "play-")))), uid: os.Getuid(), gid: os.Getgid()}
	t.Cleanup(func() { _ = os.RemoveAll(s.base) })
	must(0, s.prepare())
	stage := newStage(t, "direct", Options{})
	t.Setenv("TMPDIR", s.temp())
	count := *sequences
	if *long {
		count = 100_000
	}
	play(t, stage, s, target.Localhost(), count).wantBalance(t, playedKinds...)
}

// A player runs random sequences as a plugin, and has the oracle judge each.
type player struct {
	*testing.T
	stage    stage
	site     site
	pool     *remote.Pool
	endpoint target.Endpoint
	tally    *tally
}

func play(t *testing.T, stage stage, s site, endpoint target.Endpoint, count int) *tally {
	p := player{t, stage, s, remote.NewPool(remote.Options{}), endpoint, &tally{kinds: map[string]outcomes{}}}
	defer p.pool.Close()
	first := *firstSeed
	if *oneSeed != 0 {
		first, count = *oneSeed, 1
	}
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	var next, failures atomic.Int64
	var workers sync.WaitGroup
	for worker := range 3 {
		workers.Go(func() {
			for n := int(next.Add(1)); n <= count && failures.Load() < 10; n = int(next.Add(1)) {
				if !p.playOne(first+n-1, fmt.Sprint(s.floor(), "/w", worker)) {
					failures.Add(1)
				}
			}
		})
	}
	workers.Wait()
	for _, entry := range must(os.ReadDir(s.mount + s.temp())) {
		if !strings.Contains(entry.Name(), "wasible") {
			t.Errorf("%s was left beside the temporary folders", entry.Name())
		}
	}
	return p.tally
}

func (p player) playOne(seed int, top string) (held bool) {
	r, dir := rand.New(rand.NewPCG(uint64(seed), 0)), top+"/in/scene"
	p.site.build(top, dir, r)
	defer func() { must(0, os.RemoveAll(p.site.mount+top)) }()
	before, release := p.site.look(top)
	defer release()

	q := compose(r, dir, before)
	ops, results, replies := p.perform(q)
	after, release := p.site.look(top)
	release()
	p.tally.add(ops, results)

	faults := judge(q, p.site, before, after, replies)
	if len(faults) > 0 || *oneSeed != 0 {
		story := fmt.Sprintf("-seed %d\n%s\ngrant %s\ntask %v, check mode %t\n", seed, strings.Join(faults[:min(len(faults), 5)], "\n"), must(protocol.Append(nil, &q.grant)), q.options, q.check)
		for i := range results {
			story += fmt.Sprintf("%.600s\n    %.200s\n", must(protocol.Append(nil, &ops[i])), outcomeOf(results[i], dir))
		}
		p.Log(strings.NewReplacer(dir, "@", p.site.temp(), "TMP").Replace(story))
	}
	if len(faults) > 0 {
		p.Fail()
	}
	return len(faults) == 0
}

func outcomeOf(result protocol.Result, dir string) string {
	text := fmt.Sprintf("done: %d %q", result.RC, result.Stderr)
	if result.Error != nil {
		text = result.Error.Code + ": " + result.Error.Message
	}
	return strings.NewReplacer(dir, "@", "plugin puppet (module puppet) was refused", "").Replace(text)
}

// perform returns, besides each operation and its result, all that the plugin was told.
func (p player) perform(q *sequence) (ops []protocol.Op, results []protocol.Result, replies string) {
	batches := value.NewList()
	for _, batch := range q.batches {
		ops = append(ops, batch...)
		batches.Items = append(batches.Items, must(protocol.ParseValue(must(protocol.Append(nil, &protocol.Batch{Ops: batch})))).(*value.Dict).At("ops"))
	}
	options := value.NewDict("batches", batches)
	for name, given := range q.options {
		options.Set(name, given)
	}
	puppet := *p.stage.Module("puppet")
	puppet.Grant = q.grant
	host := p.pool.Open(p.endpoint, target.Become{}, nil)
	defer host.Close()
	result, err := puppet.Run(p.Context(), catalog.Task{Host: "web", Target: host, Controller: project(p.site.base), Check: q.check, Options: options})
	if err != nil || !result.Has("results") {
		p.Errorf("the task failed: %v, %v", err, result)
		return ops, nil, ""
	}
	results = resultsOf(p.T, result)
	if last := len(ops) - 1; ops[last].Detach != "" && results[last].Error == nil {
		p.awaitJob(ops[last].Detach + ".rc")
	}
	return ops, results, value.Repr(result.At("results"))
}

// awaitJob gives up in the end, since a job can remove its own folder.
func (p player) awaitJob(status string) {
	for range 200 {
		if info, err := os.Lstat(p.site.mount + status); err == nil && info.Size() > 0 {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

var playedKinds = []string{"stat", "read", "list", "glob", "resolve", "write", "mkdir", "remove", "link", "hard link", "rename", "attrs", "exec"}

type outcomes struct{ tried, done, refused int }

type tally struct {
	sync.Mutex
	kinds map[string]outcomes
}

func (y *tally) add(ops []protocol.Op, results []protocol.Result) {
	y.Lock()
	defer y.Unlock()
	for i, result := range results {
		kind := ops[i].Op
		switch op := ops[i]; {
		case op.Hard:
			kind = "hard link"
		case op.Detach != "":
			kind = "detach"
		case op.Validate != nil:
			kind = "validate"
		case op.Backup:
			kind = "backup"
		}
		o := y.kinds[kind]
		if o.tried++; result.Error == nil && result.RC == 0 {
			o.done++
		} else if result.Error != nil && result.Error.Code == protocol.Refused {
			o.refused++
		}
		y.kinds[kind] = o
	}
}

// wantBalance fails a run that shows nothing, because a kind of operation hardly ever worked or was hardly ever refused.
func (y *tally) wantBalance(t *testing.T, kinds ...string) {
	if *oneSeed != 0 || t.Failed() {
		return
	}
	for _, kind := range slices.Sorted(maps.Keys(y.kinds)) {
		t.Logf("%-10s %+v", kind, y.kinds[kind])
	}
	for _, kind := range kinds {
		if o := y.kinds[kind]; o.done*25 <= o.tried || o.refused*25 <= o.tried {
			t.Errorf("too few of %s were done or refused: %+v", kind, o)
		}
	}
}
