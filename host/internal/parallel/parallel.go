// Package parallel runs one piece of work for each of many hosts, a limited number at a time.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Each calls work for 0 to n-1, starting them in order, at most workers at a time.
func Each(n, workers int, work func(i int)) {
	var next atomic.Int64
	drain := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			work(int(i))
		}
	}
	var group sync.WaitGroup
	for range min(n, workers) - 1 {
		group.Go(func() {
			growStack(0)
			drain()
		})
	}
	drain()
	group.Wait()
}

// growStack enlarges a new goroutine's stack while it is empty. A task needs about 32 KB,
// and Go would otherwise get there by copying a stack full of frames twice.
//
//go:noinline
func growStack(i int) byte {
	var room [24 << 10]byte
	return room[i]
}
