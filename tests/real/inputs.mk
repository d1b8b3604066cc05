# What the programs read. It is made in the current folder, and is the same each time.
GENERATE := python3 $(PROGRAMS)/generate.py
.DELETE_ON_ERROR:

text:
	$(GENERATE) text 30 >$@

small-text: text
	head -c 6M $< >$@

parts: text
	mkdir -p $@ && split -n 48 $< $@/

tree: text
	mkdir -p $@ && split -a 3 -n 6000 $< $@/

project crates configure repository library lto modules logs events:
	$(GENERATE) $@ $@

openmp: $(PROGRAMS)/openmp.c
	gcc -O1 -fopenmp -o $@ $<

Streams.class: $(PROGRAMS)/Streams.java
	javac -d . $<

hashes: $(PROGRAMS)/hashes.go
	GOCACHE=$(CURDIR)/go-cache go build -o $@ $<

shop-c: $(PROGRAMS)/code/shop.c $(PROGRAMS)/code/work.h
	gcc -O2 -g -fopenmp -pthread -o $@ $<

shop-cpp: $(PROGRAMS)/code/shop.cpp $(PROGRAMS)/code/work.h
	g++ -std=c++20 -O2 -g -pthread -o $@ $<

shop-rust: $(PROGRAMS)/code/shop.rs
	rustc --edition 2021 -O -g -o $@ $<

shop-go: $(PROGRAMS)/code/shop.go
	GOCACHE=$(CURDIR)/go-cache go build -o $@ $<

library/build: | library
	cmake -S library -B $@ -G 'Unix Makefiles'

lto/objects: | lto
	cd lto && gcc -O2 -fPIC -flto -c *.c && touch objects

inserts:
	{ echo 'CREATE TABLE row (id);'; seq -f 'INSERT INTO row VALUES (%g);' 1000; } >$@

text.bz2: small-text
	lbzip2 -c $< >$@

# The same lines in two ways: by their first letter, which is uneven, and in turn.
shards: small-text
	mkdir -p $@ && grep '^[a-t]' $< >$@/key-a-t && grep -v '^[a-t]' $< >$@/key-u-z && split -n r/2 $< $@/even-
