package sandbox

import "sync"

const (
	memoGeneration = 8 << 20 // bytes
	memoLargest    = memoGeneration / 16
	memoOverhead   = 64 // what an entry costs beyond its bytes
)

// A memo maps the requests of pure functions to their responses, both in wire
// form, which keeps types and order. What goes unused for a generation is dropped.
type memo struct {
	mu         sync.Mutex
	young, old map[string][]byte
	size       int
}

func (m *memo) get(request []byte) ([]byte, bool) {
	m.mu.Lock()
	response, isYoung := m.young[string(request)]
	if !isYoung {
		response = m.old[string(request)]
	}
	m.mu.Unlock()
	if !isYoung && response != nil {
		m.put(request, response)
	}
	return response, response != nil
}

func (m *memo) put(request, response []byte) {
	size := len(request) + len(response) + memoOverhead
	if size > memoLargest {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.size += size
	if m.young == nil || m.size > memoGeneration {
		m.old, m.young, m.size = m.young, map[string][]byte{}, size
	}
	m.young[string(request)] = response
}
