# libpercept, which needs the C library alone.
LIB := $(BUILD)/lib
SONAME := libpercept.so.0
CLIENT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard client/*.c))
LIBRARY_FILES := $(addprefix $(LIB)/,$(SONAME) libpercept.so libpercept.a)

all test-programs: $(LIBRARY_FILES)

$(CLIENT_OBJECTS): ALL_CFLAGS += -fPIC
$(CLIENT_OBJECTS): $(BUILD)/prefix

$(BUILD)/prefix: FORCE
	@mkdir -p $(@D); echo $(PREFIX) >$@.new; $(KEEP_IF_SAME)

# It cannot be unloaded, because its handlers for fork() stay.
$(LIB)/$(SONAME): $(CLIENT_OBJECTS) client/libpercept.map
	$(call QUIET,LINK) mkdir -p $(@D) && $(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) \
		-Wl,-z,nodelete -Wl,--version-script,client/libpercept.map $(CLIENT_OBJECTS) -o $@

$(LIB)/libpercept.so: $(LIB)/$(SONAME)
	$(call QUIET,LN) ln -sf $(SONAME) $@

$(LIB)/libpercept.a: $(CLIENT_OBJECTS)
	$(call QUIET,AR) mkdir -p $(@D) && rm -f $@ && $(AR) qcs $@ $^
