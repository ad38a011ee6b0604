package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// remembered returns what an earlier run noted of this play, or else works it out and notes it.
func (p *playRun) remembered(name string, work func() (value.Value, error)) (value.Value, error) {
	if p.journal == nil {
		return work()
	}
	if data, ok := p.journal.past.Notes[p.origin.path][name]; ok {
		return journal.Decode(data)
	}
	v, err := work()
	if err != nil {
		return nil, err
	}
	data, err := journal.Encode(v)
	if err != nil {
		return nil, err
	}
	return v, cmp.Or(p.keepSecrets(), p.journal.Note(p.origin.path, name, data))
}

// promptOnce asks a play's prompts, unless they stand as they were answered before.
func (p *playRun) promptOnce() error {
	prompts := p.play.Root.Own("vars_prompt")
	if p.journal == nil || prompts == nil {
		return p.prompt()
	}
	var given []value.Value
	for _, written := range playbook.Listed(prompts) {
		spec, _ := written.(*value.Dict)
		given = append(given, p.options.ExtraVars.Has(value.Str(spec.At("name"))))
	}
	answers, err := p.remembered("answers "+journal.Digest(prompts, value.Tuple(given)), func() (value.Value, error) {
		err := p.prompt()
		return p.prompted, err
	})
	p.prompted, _ = answers.(*value.Dict)
	return err
}

// keepShuffle puts hosts in the order into which they were first shuffled. New ones come last.
func (p *playRun) keepShuffle(hosts []string) error {
	order, err := p.remembered("order", func() (value.Value, error) { return value.Strings(hosts), nil })
	rank := map[string]int{}
	for i, name := range texts(order) {
		rank[name] = i + 1
	}
	slices.SortStableFunc(hosts, func(a, b string) int { return cmp.Compare(cmp.Or(rank[a], len(rank)+1), cmp.Or(rank[b], len(rank)+1)) })
	return err
}

// batchNote, with the name of its first host, names the note of a batch that has begun.
const batchNote = "batch "

// keptApart splits batches so that none joins hosts that serial had kept apart, as it would once the hosts or the
// size have changed. What ran once for one of them would else stand for the other.
func (p *playRun) keptApart(batches [][]string) (apart [][]string) {
	if p.journal == nil {
		return batches
	}
	p.earlierBatch = map[string]string{}
	for note, data := range p.journal.past.Notes[p.origin.path] {
		if strings.HasPrefix(note, batchNote) {
			for _, name := range texts(p.decode(data)) {
				p.earlierBatch[name] = note
			}
		}
	}
	for _, batch := range batches {
		parts := map[string]int{}
		for _, name := range batch {
			i, ok := parts[p.earlierBatch[name]]
			if !ok {
				i, apart = len(apart), append(apart, nil)
				parts[p.earlierBatch[name]] = i
			}
			apart[i] = append(apart[i], name)
		}
	}
	return apart
}

func (p *playRun) keepBatch(names []string) {
	if p.journal == nil || !value.Truthy(p.play.Root.Own("serial")) || p.earlierBatch[names[0]] != "" {
		return
	}
	if data, ok := p.encode(value.Strings(names)); ok {
		p.journaled(p.journal.Note(p.origin.path, batchNote+names[0], data))
	}
}

// gatheredBefore reports whether an earlier run gathered a host's facts for this play.
func (p *playRun) gatheredBefore(m *member) bool {
	return p.journal != nil && p.journal.past.Entries[journal.Key{Host: m.name, Path: p.origin.path + factsMark}] != nil
}
