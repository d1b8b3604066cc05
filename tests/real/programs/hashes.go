// hashes WORKERS: goroutines take blocks to hash from a channel.
package main

import (
	"crypto/sha512"
	"os"
	"strconv"
	"sync"
)

func main() {
	workers, _ := strconv.Atoi(os.Args[1])
	blocks := make(chan []byte, 16)
	var done sync.WaitGroup
	for i := 0; i < workers; i++ {
		done.Add(1)
		go func() {
			defer done.Done()
			for block := range blocks {
				sha512.Sum512(block)
			}
		}()
	}
	block := make([]byte, 1<<20)
	for i := 0; i < 450; i++ {
		blocks <- block
	}
	close(blocks)
	done.Wait()
}
