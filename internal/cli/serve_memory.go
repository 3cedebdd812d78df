package cli

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// A server is idle once it has allocated less than idleBytes in idleAfter, as its timers alone do.
	idleAfter = 2 * time.Second
	idleBytes = 512 << 10
	// worthFreeing is how much it must have allocated since it last gave memory back.
	worthFreeing = 4 << 20
)

// shrinkWhenIdle gives memory back to the system after each spell of work, until stop is called.
// By itself, Go keeps room for twice what is in use, and returns the rest over minutes.
func shrinkWhenIdle() (stop func()) {
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		ticker := time.NewTicker(idleAfter)
		defer ticker.Stop()
		allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		var before, freedAt uint64
		for {
			metrics.Read(allocated)
			now := allocated[0].Value.Uint64()
			if now-before < idleBytes && now-freedAt >= worthFreeing {
				debug.FreeOSMemory()
				if freedAt == 0 { // only once, as the next call has to map its pages again
					releaseProgram()
				}
				freedAt = now
			}
			before = now
			select {
			case <-done:
				return
			case <-ticker.C:
			}
		}
	})
	return func() {
		close(done)
		watching.Wait()
	}
}
