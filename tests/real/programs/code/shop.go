// shop path|locks|sync [FUNCTION]: as shop.c, with goroutines.
package main

import (
	"os"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

const clockThreadCPUTime = 3
const steps = 100000

func isHalved(function string) bool {
	return len(os.Args) > 2 && os.Args[2] == function
}

// A budget of CPU time. A goroutine may change threads, and that step is not counted.
type budget struct {
	left, last float64
	thread     int
}

func spend(function string, ms float64) *budget {
	if isHalved(function) {
		ms /= 2
	}
	return &budget{left: ms}
}

func (b *budget) lasts() bool {
	var clock syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clockThreadCPUTime, uintptr(unsafe.Pointer(&clock)), 0)
	now, thread := float64(clock.Nano())/1e6, syscall.Gettid()
	if thread == b.thread && now-b.last < 1 {
		b.left -= now - b.last
	}
	b.last, b.thread = now, thread
	return b.left > 0
}

//go:noinline
func checksum() {
	for b := spend("checksum", 500); b.lasts(); {
		for i := 0; i < steps; i++ {
		}
	}
}

//go:noinline
func load() {
	for b := spend("load", 290); b.lasts(); {
		for i := 0; i < steps; i++ {
		}
	}
}

//go:noinline
func arrange() {
	for b := spend("arrange", 310); b.lasts(); {
		for i := 0; i < steps; i++ {
		}
	}
}

//go:noinline
func render() {
	for b := spend("render", 400); b.lasts(); {
		for i := 0; i < steps; i++ {
		}
	}
}

//go:noinline
func parse() {
	for b := spend("parse", 1); b.lasts(); {
		for i := 0; i < steps; i++ {
		}
	}
}

//go:noinline
func rebalance() {
	for b := spend("rebalance", 4); b.lasts(); {
		for i := 0; i < steps; i++ {
		}
	}
}

var running sync.WaitGroup

func start(goroutines, rounds int, round func()) {
	running.Add(goroutines)
	for ; goroutines > 0; goroutines-- {
		go func() {
			defer running.Done()
			for i := 0; i < rounds; i++ {
				round()
			}
		}()
	}
}

var tableLock, logLock sync.Mutex

func updateTable() {
	tableLock.Lock()
	defer tableLock.Unlock()
	rebalance()
}

func appendLog() {
	logLock.Lock()
	defer logLock.Unlock()
	time.Sleep(time.Millisecond)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func commitRecord(file *os.File) {
	file.WriteString("order\n")
	check(file.Sync())
}

func synced() {
	orders, err := os.Create("orders.wal")
	check(err)
	audit, err := os.Create("audit.log")
	check(err)
	for i := 0; i < 6000; i++ {
		audit.WriteString("seen\n")
		if i%2 == 1 || !isHalved("commitRecord") {
			commitRecord(orders)
		}
	}
}

func main() {
	switch os.Args[1] {
	case "path":
		start(1, 1, checksum)
		load()
		arrange()
		render()
	case "locks":
		start(3, 80, func() { parse(); updateTable() })
		start(6, 33, appendLog)
	default:
		synced()
	}
	running.Wait()
}
