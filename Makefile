# Builds build/percept and build/lib/. The other targets are in mk/, one file per job.
VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
# One spelling of the folder, or the headers that an object needs are listed under another name.
override BUILD := $(patsubst $(CURDIR)/%,%,$(BUILD))
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

LIBRARIES := libtracefs libtraceevent sqlite3 libzstd zlib libelf libdw capstone json-c libedit ncursesw
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
WERROR ?= -Werror
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wno-format-nonliteral -Wundef -Wvla -Wwrite-strings -Wpointer-arith $(WERROR)
# gcc 10 gives this warning for a designated initializer that holds a compound literal.
WARNINGS += $(if $(filter 10 10.%,$(shell $(CC) -dumpversion 2>/dev/null)),-Wno-missing-field-initializers)
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(filter -I%, \
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null)))
ALL_CPPFLAGS = -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DPERCEPT_VERSION='"$(VERSION)"' -DPERCEPT_PROGRAM='"$(PREFIX)/bin/percept"' $(LIBRARY_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(SANITIZERS) $(CFLAGS)
ALL_LIBS := -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(LIBRARIES) 2>/dev/null) -liberty -ldl -lm \
	$(LDLIBS)

find_files = $(sort $(shell find $(1) -type f \( $(2) \) 2>/dev/null))
SOURCES := $(call find_files,common collector analyzer cli,-name '*.c')
EMBEDDED := $(call find_files,schema analyzer/html analyzer/export,-name '*.sql' -o -name '*.js' \
	-o -name '*.css' -o -name '*.html' -o -name '*.sh')
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o
ARCHIVE := $(BUILD)/internal.a

# MATERIALIZED only guides the planner, and is a syntax error before SQLite 3.35.
SQL_EDIT = $(shell $(PKG_CONFIG) --atleast-version=3.35 sqlite3 || echo 's/ AS \(NOT \)\?MATERIALIZED / AS /')

QUIET = $(if $(V),,@printf '  %-6s %s\n' $(1) $@;)
COMPILE = $(call QUIET,CC) mkdir -p $(@D) && $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@
LINK = $(call QUIET,LINK) mkdir -p $(@D) && $(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ $(ALL_LIBS) -o $@
# Ends a recipe that wrote $@.new: an unchanged file keeps its time, so nothing is rebuilt.
KEEP_IF_SAME = if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
# For a target that runs make again: every core, unless the user chose a number.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all clean FORCE
all: $(BUILD)/percept

$(BUILD)/percept: $(BUILD)/cli/main.o $(ARCHIVE)
	$(LINK)

$(ARCHIVE): $(filter-out $(BUILD)/cli/main.o,$(OBJECTS)) $(BUILD)/files.list
	$(call QUIET,AR) rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/%.o: %.c | $(BUILD)/deps.checked
	$(COMPILE)

$(BUILD)/embedded.o: $(BUILD)/embedded.c
	$(COMPILE)

$(BUILD)/embedded.c: tools/embed.sh $(EMBEDDED) $(BUILD)/files.list
	$(call QUIET,EMBED) SQL_EDIT='$(SQL_EDIT)' tools/embed.sh $(EMBEDDED) >$@

$(BUILD)/files.list: FORCE
	@mkdir -p $(@D); echo $(SOURCES) $(EMBEDDED) >$@.new; $(KEEP_IF_SAME)

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(call find_files,$(BUILD),-name '*.d')
