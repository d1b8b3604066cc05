// Runs in a method, and waits in a system call for a pipe.
package main

import (
	"syscall"
	"time"
)

type store struct{ total int }

//go:noinline
func (s *store) count() {
	for i := 0; i < 200000000; i++ {
		s.total += i
	}
}

//go:noinline
func take(fd int) {
	syscall.Read(fd, make([]byte, 1))
}

func main() {
	ends := make([]int, 2)
	syscall.Pipe(ends)
	new(store).count()
	time.AfterFunc(300*time.Millisecond, func() { syscall.Write(ends[1], []byte{0}) })
	take(ends[0])
}
