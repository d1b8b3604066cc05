-- Copies of the tables that hold names, which hide the real ones. _redaction says what to leave out.
CREATE TEMP TABLE process AS SELECT * FROM main.process;
CREATE UNIQUE INDEX temp._process_by_upid ON process (upid);
CREATE TEMP TABLE thread AS SELECT * FROM main.thread;
CREATE UNIQUE INDEX temp._thread_by_utid ON thread (utid);
CREATE INDEX temp._thread_by_upid ON thread (upid);
CREATE TEMP TABLE recording AS SELECT * FROM main.recording;

UPDATE thread SET label = (SELECT coalesce(program, 'task') FROM process p WHERE p.upid = thread.upid)
WHERE (SELECT hides_arguments FROM _redaction)
	AND label = (SELECT label FROM process p WHERE p.upid = thread.upid);
UPDATE process SET cmdline = NULL, label = coalesce(program, 'task')
WHERE (SELECT hides_arguments FROM _redaction);

UPDATE process SET pid = NULL, exe = NULL, cmdline = NULL, (name, program, label) = (
	SELECT alias, alias, alias FROM (SELECT iif(is_self, 'percept',
		iif(is_kernel, 'kernel thread ', 'outside process ') || upid) AS alias))
WHERE upid IN _outsider;
UPDATE thread SET tid = NULL, (name, label) = (SELECT label, label FROM process p WHERE p.upid = thread.upid)
WHERE upid IN _outsider;
UPDATE recording SET command = (SELECT label FROM process WHERE upid = command_upid)
WHERE (SELECT hides_arguments FROM _redaction) OR command_upid IN _outsider;

-- A warning may quote the lines of a text trace that could not be read, and those name any process.
CREATE TEMP TABLE warning AS SELECT * FROM main.warning;
UPDATE warning SET text = substr(text, 1, instr(text, '"') - 1) || '(not quoted here).'
WHERE instr(text, '"') AND EXISTS (SELECT 1 FROM _outsider);

-- The marks in percept's recordings, which await their start, are the user's. In another tool's
-- trace any process can write one, and Android's hold the names of apps.
CREATE TEMP TABLE marker AS SELECT * FROM main.marker
WHERE kind != 'user' OR NOT EXISTS (SELECT 1 FROM _outsider)
	OR recording_id IN (SELECT recording_id FROM recording_fact WHERE key = 'await_start')
	OR utid IN (SELECT utid FROM thread WHERE upid NOT IN _outsider);
