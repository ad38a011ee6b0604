package journal

// Run is what the command line said about a run.
type Run struct {
	Playbooks []string          `json:"playbooks"`
	Dir       string            `json:"dir,omitempty"`       // of the first playbook
	Inventory []string          `json:"inventory,omitempty"` // the absolute paths among its sources
	Check     bool              `json:"check,omitempty"`
	Tags      []string          `json:"tags,omitempty"`
	SkipTags  []string          `json:"skip_tags,omitempty"`
	StartAt   string            `json:"start_at,omitempty"`
	Limit     string            `json:"limit,omitempty"`
	Slice     string            `json:"slice,omitempty"`
	ExtraVars map[string]string `json:"extra_vars,omitempty"` // a digest for each name
	// AnsibleVersion is the one that wasible behaved as. Without it, the run had the rules of 2.17.
	AnsibleVersion string `json:"ansible_version,omitempty"`
}

// Key names one visit of a host to a place in the playbook.
type Key struct {
	Host string `json:"host,omitempty"`
	Path string `json:"path,omitempty"`
	// N counts a handler's runs. It is negative where the host failed because another did.
	N int `json:"n,omitempty"`
}

// Place is what stood at a path: a play, a block or a task.
type Place struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Title string `json:"title"`
	Name  string `json:"name,omitempty"`
	// Whole is a digest of the node without what it holds, and Body one that also leaves out its name and variables.
	Whole string `json:"whole"`
	Body  string `json:"body"`
	Next  string `json:"next,omitempty"` // the Whole of the node that follows
	Sizes [3]int `json:"sizes,omitzero"` // of the lists that it holds
}

// Visit says how a host came to a task.
type Visit struct {
	Key
	// Batch lists the hosts on whose behalf it ran, if it runs once.
	Batch []string `json:"batch,omitempty"`
	// Spare says that it stands even if it came after the failure that ended the host.
	Spare bool `json:"spare,omitempty"`
	// Changed says, as a task or item ends, that it reported a change.
	Changed bool `json:"changed,omitempty"`
}

// State is how a task, or an item of its loop, ended.
type State string

// The states. All but Failed and Unknown are final.
const (
	Done     State = "done"
	Skipped  State = "skipped"
	Declined State = "declined" // by the operator, when stepping
	Failed   State = "failed"
	Unknown  State = "unknown" // it failed in a way that leaves open what happened on the host
)

type kind string

const (
	kindRun      kind = "run"
	kindPlace    kind = "place"
	kindNote     kind = "note"
	kindSecrets  kind = "secrets"
	kindBegin    kind = "begin"
	kindItem     kind = "item"
	kindEnd      kind = "end"
	kindVerdict  kind = "verdict"
	kindForget   kind = "forget"
	kindSettle   kind = "settle"
	kindJob      kind = "job"
	kindJobEnd   kind = "job_end"
	kindFinished kind = "finished"
)

type record struct {
	Kind kind `json:"kind"`
	Visit
	State    State  `json:"state,omitempty"`
	Item     string `json:"item,omitempty"`
	Number   int    `json:"number,omitempty"`
	Name     string `json:"name,omitempty"`
	Failures []int  `json:"failures,omitempty"`
	Run      *Run   `json:"run,omitempty"`
	Place    *Place `json:"place,omitempty"`

	data []byte
}

func (j *Journal) add(r *record) error {
	_, err := j.write(r)
	return err
}

// Start says that a run begins or is resumed.
func (j *Journal) Start(run Run) error { return j.add(&record{Kind: kindRun, Run: &run}) }

// Describe says what stands at a path.
func (j *Journal) Describe(path string, place Place) error {
	return j.add(&record{Kind: kindPlace, Visit: Visit{Key: Key{Path: path}}, Place: &place})
}

// Note keeps something of a place that belongs to no host, such as the answers to a play's prompts.
func (j *Journal) Note(path, name string, data []byte) error {
	return j.add(&record{Kind: kindNote, Visit: Visit{Key: Key{Path: path}}, Name: name, data: data})
}

// Hide keeps texts that a resumed run must not show, though it skips the tasks that found them to be secret.
func (j *Journal) Hide(data []byte) error { return j.add(&record{Kind: kindSecrets, data: data}) }

// Begin says that something is about to change, and returns once that is on the disk.
// item is empty without a loop; number counts items from 1.
func (j *Journal) Begin(visit Visit, item string, number int) error {
	seq, err := j.write(&record{Kind: kindBegin, Visit: visit, Item: item, Number: number})
	if err != nil {
		return err
	}
	return j.sync(seq)
}

// EndItem says how an item of a loop ended.
func (j *Journal) EndItem(visit Visit, item string, state State, data []byte) error {
	return j.add(&record{Kind: kindItem, Visit: visit, Item: item, State: state, data: data})
}

// End says how a task ended, and returns a number that is higher than that of anything before.
func (j *Journal) End(visit Visit, state State, data []byte) (seq int, err error) {
	return j.write(&record{Kind: kindEnd, Visit: visit, State: state, data: data})
}

// Judge keeps the operator's word on something of unknown outcome: it has happened, or it is to run again.
// It also enters that in past, which Open gave.
func (j *Journal) Judge(past *Past, key Key, item string, happened bool) error {
	r := &record{Kind: kindVerdict, Visit: Visit{Key: key}, Item: item, State: Failed}
	if happened {
		r.State = Done
	}
	past.judge(r)
	return j.add(r)
}

// Forget withdraws a visit, which is about to be made afresh.
func (j *Journal) Forget(key Key) error {
	return j.add(&record{Kind: kindForget, Visit: Visit{Key: key}})
}

// Settle makes failures final, because the host has gone on in spite of them. They are numbers that End returned.
func (j *Journal) Settle(failures []int) error {
	return j.add(&record{Kind: kindSettle, Failures: failures})
}

// StartJob says that a task leaves a job running in this process.
func (j *Journal) StartJob(visit Visit, item string, number int, id string) error {
	return j.add(&record{Kind: kindJob, Visit: visit, Item: item, Number: number, Name: id})
}

// EndJob keeps a job's result.
func (j *Journal) EndJob(id string, data []byte) error {
	return j.add(&record{Kind: kindJobEnd, Name: id, data: data})
}

// Finish says that nothing is left to resume.
func (j *Journal) Finish() error { return j.add(&record{Kind: kindFinished}) }
