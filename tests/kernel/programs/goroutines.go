// 40 goroutines each make a call that sleeps and moves its stack. Every tenth one panics.
package main

import (
	"fmt"
	"sync"
	"time"
)

//go:noinline
func grow(depth int) int {
	var frame [512]int
	frame[depth] = 1
	if depth > 0 {
		frame[0] = grow(depth - 1)
	}
	return frame[0] + 1
}

//go:noinline
func handle(id int, ms int) int {
	time.Sleep(time.Duration(ms) * time.Millisecond)
	grow(4)
	if id%10 == 0 {
		panic(id)
	}
	return 2 * id
}

func main() {
	var group sync.WaitGroup
	for id := 0; id < 40; id++ {
		group.Add(1)
		go func(id int) {
			defer group.Done()
			defer func() { _ = recover() }()
			handle(id, 40-id)
		}(id)
	}
	group.Wait()
	fmt.Println("done")
}
