// ledger PORT: an HTTP server on loopback whose requests all compute under one mutex.
package main

import (
	"crypto/sha512"
	"fmt"
	"log"
	"net/http"
	"os"
	"sync"
)

var (
	lock sync.Mutex
	head [sha512.Size]byte
)

func appendEntry(reply http.ResponseWriter, _ *http.Request) {
	lock.Lock()
	defer lock.Unlock()
	for i := 0; i < 8000; i++ {
		head = sha512.Sum512(head[:])
	}
	fmt.Fprintf(reply, "%x\n", head)
}

func main() {
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], http.HandlerFunc(appendEntry)))
}
